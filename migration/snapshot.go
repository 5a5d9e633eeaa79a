package migration

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	hookJob = "cozystack-migration-hook"

	ingressRole = "ingress-nginx"
)

// snapshot is everything the judge knows.
type snapshot struct {
	releases    map[kube.Key]helmRelease
	deployments map[kube.Key]machineDeployment
	// healthChecks, monitors and templates are handed over with a MachineDeployment.
	healthChecks, monitors, templates map[kube.Key]ownership
	controlPlanes                     map[kube.Key]helm.Minor
	databases                         map[kube.Key]ownership
	// poolsServed is false on a cluster without Cluster API.
	poolsServed bool

	// stamp and hook are nil if they do not exist.
	stamp *stamp
	hook  *hook
	// stampUnseen is true if files may just lack the stamp.
	stampUnseen, hookUnseen bool
	// skipsListed is true if the adoption left its ConfigMap of unadopted pools.
	skipsListed bool
	// partial is true for files, which need not hold everything.
	partial bool
	now     time.Time
	upgradeFacts
}

// ownership is what decides whether Helm may prune an object.
type ownership struct {
	owner          string
	kept, deleting bool
}

type machineDeployment struct {
	ownership
	// parent is spec.clusterName, the name of the cluster's release.
	parent string
	// appliedBy is the release that last applied it; the migration leaves that alone.
	appliedBy string
	version   helm.Minor
	ingress   bool
}

// stamp is the number of the next migration to run.
type stamp struct {
	version  int
	readable bool
}

// hook is the Job that runs the migrations.
type hook struct {
	target  int
	failed  bool
	created time.Time
}

func trimOwnership(o *kube.Object) (ownership, bool) {
	return ownership{owner: helm.Owner(o), kept: helm.Kept(o), deleting: o.Deleting()}, true
}

func trimDeployment(o *kube.Object) (machineDeployment, bool) {
	spec, _ := kube.Decode[struct {
		ClusterName string `json:"clusterName"`
		Template    struct {
			Metadata struct {
				Labels map[string]string `json:"labels"`
			} `json:"metadata"`
			Spec versioned `json:"spec"`
		} `json:"template"`
	}](o.Spec)
	md := machineDeployment{
		parent:    spec.ClusterName,
		appliedBy: helm.RenderedBy(o).Name,
		version:   helm.ParseMinor(spec.Template.Spec.Version),
	}
	md.ownership, _ = trimOwnership(o)
	_, md.ingress = spec.Template.Metadata.Labels["node-role.kubernetes.io/"+ingressRole]
	return md, true
}

type versioned struct {
	Version string `json:"version"`
}

func trimControlPlane(o *kube.Object) (helm.Minor, bool) {
	spec, _ := kube.Decode[versioned](o.Spec)
	return helm.ParseMinor(spec.Version), true
}

func trimStamp(o *kube.Object) (stamp, bool) {
	data, _ := kube.Decode[map[string]string](o.Data)
	version, err := strconv.Atoi(strings.TrimSpace(data["version"]))
	return stamp{version: version, readable: err == nil}, true
}

func trimHook(o *kube.Object) (hook, bool) {
	spec, _ := kube.Decode[batchv1.JobSpec](o.Spec)
	status, _ := kube.Decode[batchv1.JobStatus](o.Status)
	for _, container := range spec.Template.Spec.Containers {
		for _, env := range container.Env {
			if target, err := strconv.Atoi(env.Value); env.Name == "TARGET_VERSION" && err == nil {
				return hook{target: target, failed: status.Failed > 0, created: o.Created()}, true
			}
		}
	}
	return hook{}, false
}

// revisionPattern matches the name of a machine template: its pool's, plus a hash.
var revisionPattern = regexp.MustCompile(`^(.+)-[0-9a-f]{6}$`)

// companions returns, by MachineDeployment, the other objects of its pool.
func (s *snapshot) companions() map[kube.Key][]object {
	found := map[kube.Key][]object{}
	for kind, objects := range map[string]map[kube.Key]ownership{
		"machinehealthcheck": s.healthChecks,
		"workloadmonitor":    s.monitors,
	} {
		for key, o := range objects {
			found[key] = append(found[key], object{kind + "/" + key.Name, o})
		}
	}
	for key, o := range s.templates {
		if groups := revisionPattern.FindStringSubmatch(key.Name); groups != nil {
			base := kube.Key{Namespace: key.Namespace, Name: groups[1]}
			found[base] = append(found[base], object{"kubevirtmachinetemplate/" + key.Name, o})
		}
	}
	return found
}

// object is one of a pool's objects, named as kubectl takes it.
type object struct {
	name string
	ownership
}
