package platform

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"cozystack-exporter/internal/kube"
)

const (
	appsGroup = "apps.cozystack.io"

	// probeInterval is slow, as each listed application costs the API a lookup.
	probeInterval = time.Minute
	// retryInterval applies while there is nothing to list, so a probe is one or two requests.
	retryInterval = 10 * time.Second
	// mendInterval applies while the API fails, so that its recovery shows soon.
	mendInterval = 3 * time.Second
	// listBudget is the time in which lists are begun. It bounds the probe of a
	// slow API; whether one list failed is for its own timeout to say.
	listBudget    = 8 * time.Second
	listTimeout   = 10 * time.Second
	parallelLists = 4
)

// apiFacts is what one probe of the apps API saw.
type apiFacts struct {
	// began is when it was asked.
	began     time.Time
	installed bool
	version   string
	// unavailable says how discovery failed.
	unavailable string
	// throttled is true if discovery was turned away for now.
	throttled bool
	lists     []listFacts
	// schema is nil if the OpenAPI document could not be read.
	schema *openAPI
}

// listFacts is what one list request returned.
type listFacts struct {
	resource, kind string
	listKind       string
	unversioned    bool
	denied         error
	failure        string
	// skipped is true if the list was throttled, or its turn never came.
	skipped bool
}

// apiProber probes on a schedule of its own, so that a hanging API delays nothing else.
type apiProber struct {
	client kube.Cluster
	// namespaces names, for each kind, a namespace that has an application of it.
	namespaces atomic.Pointer[map[string]string]
	start      func()
	probedOnce chan struct{}
	result     atomic.Pointer[probeResult]

	schema    *openAPI
	schemaURL string
}

type probeResult struct {
	facts apiFacts
	err   error
}

func newAPIProber(ctx context.Context, client kube.Cluster) *apiProber {
	p := &apiProber{client: client, probedOnce: make(chan struct{})}
	p.start = sync.OnceFunc(func() { go p.run(ctx) })
	return p
}

func (p *apiProber) latest(ctx context.Context, namespaces *map[string]string) (*apiFacts, error) {
	p.namespaces.Store(namespaces)
	p.start()
	select {
	case <-p.probedOnce:
		result := p.result.Load()
		return &result.facts, result.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (p *apiProber) run(ctx context.Context) {
	for {
		var facts apiFacts
		err := kube.Recovering(func() (err error) {
			facts, err = p.probe(ctx)
			return err
		})
		if p.result.Swap(&probeResult{facts, err}) == nil {
			close(p.probedOnce)
		}
		if !kube.Sleep(ctx, pauseAfter(facts, err)) {
			return
		}
	}
}

func pauseAfter(facts apiFacts, err error) time.Duration {
	switch {
	case facts.unavailable != "" || kube.IsTransient(err) && kube.StatusCode(err) != http.StatusTooManyRequests:
		return mendInterval
	case len(sortLists(facts.lists).failed) > 0 || err != nil || len(facts.lists) == 0:
		return retryInterval
	default:
		return probeInterval
	}
}

// probe returns an error only where the fault is ours or the main API server's.
func (p *apiProber) probe(ctx context.Context) (apiFacts, error) {
	began := time.Now()
	versions, err := kube.Versions(ctx, p.client, appsGroup) // the aggregator answers this itself
	if err != nil || len(versions) == 0 {
		return apiFacts{began: began}, err
	}
	facts := apiFacts{installed: true, version: versions[0]}
	resources, err := kube.Resources(ctx, p.client, appsGroup, facts.version)
	if err == nil {
		facts.lists, facts.schema = p.listAll(ctx, facts.version, resources)
		return facts, allDenied(facts.lists)
	}
	if kube.IsForbidden(err) {
		return facts, err
	}
	facts.throttled = kube.StatusCode(err) == http.StatusTooManyRequests
	if facts.throttled {
		return facts, nil
	}
	facts.unavailable = failureClass(err)
	_, err = kube.Versions(ctx, p.client, appsGroup) // or was it the main API server that went away?
	return facts, err
}

// failureClass leaves out the API's own words, which can quote values.
func failureClass(err error) string {
	if code := kube.StatusCode(err); code != 0 {
		return fmt.Sprintf("HTTP %d", code)
	}
	return "no usable answer in time"
}

func allDenied(lists []listFacts) error {
	if len(lists) == 0 || slices.ContainsFunc(lists, func(l listFacts) bool { return l.denied == nil }) {
		return nil
	}
	return lists[0].denied
}

func (p *apiProber) listAll(
	ctx context.Context, version string, resources []metav1.APIResource,
) ([]listFacts, *openAPI) {
	resources = slices.DeleteFunc(resources, func(r metav1.APIResource) bool {
		return strings.Contains(r.Name, "/") || !slices.Contains(r.Verbs, "list")
	})
	namespaces := *p.namespaces.Load()
	began := time.Now()
	var requests errgroup.Group
	requests.SetLimit(parallelLists + 1)
	requests.Go(func() error { return kube.Recovering(func() error { return p.refreshSchema(ctx, version) }) })
	lists := make([]listFacts, len(resources))
	for i, r := range resources {
		lists[i] = listFacts{resource: r.Name, kind: r.Kind, skipped: true}
		if time.Since(began) < listBudget {
			requests.Go(func() error {
				return kube.Recovering(func() error {
					lists[i] = p.list(ctx, version, r, namespaces[r.Kind])
					return nil
				})
			})
		}
	}
	if requests.Wait() != nil {
		return lists, nil
	}
	return lists, p.schema
}

// list asks in one namespace that has the kind: enough to see items, and cheap.
// A kind that no release has is listed everywhere, which is cheap too.
func (p *apiProber) list(ctx context.Context, version string, r metav1.APIResource, namespace string) listFacts {
	facts := listFacts{resource: r.Name, kind: r.Kind}
	resource := kube.Resource{Group: appsGroup, Plural: r.Name}
	if r.Namespaced {
		resource.Namespace = namespace
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	header, err := p.client.List(ctx, resource, version, func(o *kube.Object) {
		facts.unversioned = facts.unversioned || o.Metadata.ResourceVersion == ""
	})
	switch {
	case kube.IsForbidden(err):
		facts.denied = err
	case kube.StatusCode(err) == http.StatusTooManyRequests:
		facts.skipped = true
	case err != nil:
		facts.failure = failureClass(err)
	}
	facts.listKind = header.Kind
	return facts
}

// refreshSchema fetches the large document only when the hash in its URL changes.
func (p *apiProber) refreshSchema(ctx context.Context, version string) error {
	var index struct {
		Paths map[string]struct {
			URL string `json:"serverRelativeURL"`
		} `json:"paths"`
	}
	if err := p.client.Get(ctx, "/openapi/v3", &index); err != nil {
		return err
	}
	url := index.Paths["apis/"+appsGroup+"/"+version].URL
	if url == "" {
		return errors.New("not published")
	}
	if url == p.schemaURL && strings.Contains(url, "hash=") {
		return nil
	}
	var schema openAPI
	if err := p.client.Get(ctx, url, &schema); err != nil {
		return err
	}
	p.schema, p.schemaURL = &schema, url
	return nil
}
