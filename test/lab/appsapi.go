package lab

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"time"
)

// AppsAPI stands in for cozystack-api behind the real aggregation layer.
type AppsAPI struct {
	server *httptest.Server
	defect atomic.Value
}

// StartAppsAPI registers apps.cozystack.io, with the resources buckets and vminstances.
func StartAppsAPI(t T, cluster *Cluster) *AppsAPI {
	a := &AppsAPI{}
	a.SetDefect("")
	a.server = httptest.NewTLSServer(a)
	t.Cleanup(a.Stop)
	cluster.Apply(t,
		New("Service", "cozy-system", "cozystack-api", YAML(`spec: {type: ExternalName, externalName: localhost}`)),
		New("APIService", "", "v1alpha1.apps.cozystack.io", YAML(`
apiVersion: apiregistration.k8s.io/v1
spec: {group: apps.cozystack.io, version: v1alpha1, groupPriorityMinimum: 1000, versionPriority: 15,
		insecureSkipTLSVerify: true,
  service: {namespace: cozy-system, name: cozystack-api, port: %d}}`, a.server.Listener.Addr().(*net.TCPAddr).Port)))
	Eventually(t, 3*time.Minute, func() error {
		get := cluster.Client.Discovery().RESTClient().Get
		return errors.Join(get().AbsPath(appsRoot).Do(context.Background()).Error(),
			get().AbsPath("/openapi/v3"+appsRoot).Do(context.Background()).Error())
	})
	return a
}

// SetDefect makes it fail the probe of that name, or "hang", be "slow" or "throttle"; "" repairs it.
func (a *AppsAPI) SetDefect(defect string) { a.defect.Store(defect) }

// Stop leaves the APIService without a backend.
func (a *AppsAPI) Stop() {
	a.server.CloseClientConnections()
	a.server.Close()
}

const appsRoot = "/apis/apps.cozystack.io/v1alpha1"

func (a *AppsAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defect := a.defect.Load().(string)
	kinds := map[string]string{"buckets": "Bucket", "vminstances": "VMInstance"}
	var body Object
	switch kind := kinds[path.Base(r.URL.Path)]; {
	case defect == "hang":
		<-r.Context().Done()
		return
	case defect == "throttle" && kind != "":
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	case r.URL.Path == appsRoot && defect == "slow":
		body = manyResources()
	case strings.HasPrefix(path.Base(r.URL.Path), "slow"):
		time.Sleep(900 * time.Millisecond)
		body = appsList("Bucket", "")
	case r.URL.Path == appsRoot:
		body = YAML(`{kind: APIResourceList, apiVersion: v1, groupVersion: apps.cozystack.io/v1alpha1, resources: [
  {name: buckets, kind: Bucket, namespaced: true, verbs: [get, list]},
			{name: vminstances, kind: VMInstance, namespaced: true, verbs: [get, list]}]}`)
	case r.URL.Path == "/openapi/v3":
		body = YAML(`paths: {%s: {serverRelativeURL: "/openapi/v3%s?hash=1"}}`, appsRoot[1:], appsRoot)
	case r.URL.Path == "/openapi/v3"+appsRoot:
		body = appsSchema(kinds, defect == "openapi")
	case kind != "":
		body = appsList(kind, defect)
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body)
}

// manyResources are as many as Cozystack has.
func manyResources() Object {
	var resources []any
	for i := range 31 {
		resources = append(resources, YAML(`{name: slow%d, kind: Bucket, namespaced: true, verbs: [list]}`, i))
	}
	return Object{
		"kind":         "APIResourceList",
		"apiVersion":   "v1",
		"groupVersion": "apps.cozystack.io/v1alpha1",
		"resources":    resources,
	}
}

func appsList(kind, defect string) Object {
	version := "7"
	switch defect {
	case "list_kind":
		kind = "Bucket"
	case "resource_version":
		version = ""
	}
	return YAML(`{kind: %sList, apiVersion: apps.cozystack.io/v1alpha1, metadata: {}, items: [{metadata: {name: `+
		`one, namespace: tenant-root, resourceVersion: %q}}]}`, kind, version)
}

func appsSchema(kinds map[string]string, strategic bool) Object {
	patch := "application/merge-patch+json"
	if strategic {
		patch = "application/strategic-merge-patch+json"
	}
	schemas := Object{}
	for _, kind := range kinds {
		schemas[kind] = YAML(
			`{x-kubernetes-group-version-kind: [{group: apps.cozystack.io, version: v1alpha1, kind: %s}],
  properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`, kind)
	}
	document := YAML(`{openapi: 3.0.0, paths: {"%s/buckets/{name}": {patch: {requestBody: {content: {%s: {}}}}}}}`,
		appsRoot, patch)
	document["components"] = Object{"schemas": schemas}
	return document
}
