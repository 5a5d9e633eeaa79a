package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"cozystack-exporter/test/lab"
)

// padding makes an object about the given size, in many small fields as real values are.
func padding(bytes int) lab.Object {
	fields := lab.Object{}
	for i := range bytes / 50 {
		fields[fmt.Sprintf("setting%03d", i)] = strings.Repeat("v", 34)
	}
	return fields
}

func secretOf(tenant, host string) lab.Object {
	return lab.ValuesSecret("tenant-"+tenant, lab.HandedDown(host, padding(3000)))
}

// fleet is 100 tenants, 200 pools and 1,000 HelmReleases, times scale.
func fleet(scale int) []lab.Object {
	root := lab.HandedDown("example.org", padding(3000))
	settings := padding(3600)
	objects := []lab.Object{lab.ValuesSecret("tenant-root", root)}
	pad := func(release lab.Object) lab.Object {
		release["spec"].(lab.Object)["values"].(lab.Object)["settings"] = settings
		return release
	}
	for i := range 100 * scale {
		name := fmt.Sprint("t", i)
		namespace := "tenant-" + name
		objects = append(objects,
			lab.Tenant("tenant-root", namespace, root, lab.Object{"settings": settings}),
			secretOf(name, name+".example.org"),
			pad(lab.Pool{Namespace: namespace, Cluster: "prod", Name: "web"}.Parent("db")))
		for _, pool := range []lab.Pool{{Namespace: namespace, Cluster: "prod", Name: "web"},
			{Namespace: namespace, Cluster: "prod", Name: "db"}} {
			objects = append(append(objects, pad(pool.Child())), pool.Objects(true, true)...)
		}
		for app := range 6 {
			spec := lab.Object{"values": lab.Object{}, "dependsOn": []any{lab.Object{"name": "kubernetes-prod"}}}
			objects = append(objects, pad(lab.Release(namespace, fmt.Sprint("postgres-", app), "Postgres", spec)))
		}
	}
	return objects
}

// startLab is a cluster with a healthy network, and no tenant.
func startLab(b *testing.B) (*lab.Cluster, *lab.KubeOVN) {
	cluster := lab.StartCluster(b)
	cluster.InstallCRDs(b)
	cluster.Apply(b, lab.Stamp(57))
	return cluster,
		lab.StartKubeOVN(lab.StartCentral(b, cluster,
			lab.CentralOptions{Namespace: "cozy-kubeovn", ElectionTimer: 5 * time.Second}))
}

func load(b *testing.B, cluster *lab.Cluster, objects []lab.Object) {
	var applying errgroup.Group
	applying.SetLimit(8)
	for _, object := range objects {
		applying.Go(func() error { return cluster.TryPut(object) })
	}
	lab.Check(b, applying.Wait())
}
