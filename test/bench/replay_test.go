package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

// replay stands before the lab's API server, and answers for some kinds from
// memory. A real one cannot hold 100,000 releases, or send 1,000 changes a second, on a small machine.
type replay struct {
	// lists hold the items of each resource, joined by commas.
	lists map[string]*bytes.Buffer
	// changes go to the watch on HelmReleases.
	changes chan []byte
}

// startReplay returns the flag that leads to it.
func startReplay(b *testing.B, cluster *lab.Cluster, objects []lab.Object) (*replay, string) {
	r := &replay{lists: map[string]*bytes.Buffer{}, changes: make(chan []byte, 1000)}
	for _, object := range objects {
		plural := strings.ToLower(object["kind"].(string)) + "s"
		if r.lists[plural] == nil {
			r.lists[plural] = &bytes.Buffer{}
		} else {
			r.lists[plural].WriteByte(',')
		}
		lab.Check(b, json.NewEncoder(r.lists[plural]).Encode(object))
	}
	return r, "--kubeconfig=" + cluster.StartProxy(b, r.serve)
}

func (r *replay) serve(w http.ResponseWriter, request *http.Request, server http.Handler) {
	plural := path.Base(request.URL.Path)
	switch items := r.lists[plural]; {
	case items == nil:
		server.ServeHTTP(w, request)
	case request.URL.Query().Has("watch") && request.URL.Query().Get("resourceVersion") == "0":
		_, _ = fmt.Fprint(w, `{"type":"ADDED","object":{}}`) // as a server answers the exporter's test of a quiet watch
	case request.URL.Query().Has("watch"):
		r.watch(w, request, map[string]chan []byte{"helmreleases": r.changes}[plural])
	default:
		_, _ = fmt.Fprint(w, `{"kind":"List","metadata":{"resourceVersion":"1"},"items":[`)
		_, _ = w.Write(items.Bytes())
		_, _ = fmt.Fprint(w, "]}")
	}
}

func (r *replay) watch(w http.ResponseWriter, request *http.Request, changes <-chan []byte) {
	length, _ := time.ParseDuration(request.URL.Query().Get("timeoutSeconds") + "s")
	for end := time.After(length); ; {
		w.(http.Flusher).Flush()
		select {
		case object := <-changes:
			_, _ = fmt.Fprintf(w, `{"type":"MODIFIED","object":%s}`+"\n", object)
		case <-end:
			return
		case <-request.Context().Done():
			return
		}
	}
}
