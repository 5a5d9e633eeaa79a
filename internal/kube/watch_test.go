package kube

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

// The real API server is in test/e2e. This one fails in ways that are hard to get from it.
type fakeAPI struct {
	lists, watches atomic.Int32
	// watch is a func(http.ResponseWriter, *http.Request).
	watch atomic.Value
	// swallowsCanaries leaves a watch on one object to that function too.
	swallowsCanaries atomic.Bool
}

func item(name, spec string) string {
	return fmt.Sprintf(`{"metadata":{"namespace":"n","name":%q,"resourceVersion":"5"},"spec":%s}`, name, spec)
}

func (f *fakeAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch query := r.URL.Query(); {
	case query.Get("resourceVersion") == "0" && !f.swallowsCanaries.Load():
		sends(`{"type":"ADDED","object":`+item("a", "1")+`}`)(w, r)
	case query.Get("watch") == "true":
		f.watches.Add(1)
		f.watch.Load().(func(http.ResponseWriter, *http.Request))(w, r)
	case query.Get("continue") == "":
		f.lists.Add(1)
		_, _ = fmt.Fprintf(w, `{"items":[%s],"metadata":{"continue":"next"}}`, item("a", "1"))
	default:
		// As deep as a JSON decoder allows for one object, and so too deep for a whole list.
		deep := strings.Repeat("[", 9999) + strings.Repeat("]", 9999)
		_, _ = fmt.Fprintf(w, `{"metadata":{"resourceVersion":"5"},"items":[%s,%s]}`, item("b", `"wrong"`),
			item("deep", deep))
	}
}

func sends(events ...string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.Join(events, "\n"))
		w.(http.Flusher).Flush()
		time.Sleep(40 * time.Millisecond) // the length of a watch
	}
}

func clientOf(t *testing.T, handler http.Handler) *Client {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func watchFake(t *testing.T) (*fakeAPI, *Hub, *View[int]) {
	api := &fakeAPI{}
	api.watch.Store(sends())
	client := clientOf(t, api)
	const tick = 10 * time.Millisecond
	client.timing = timing{
		watch:     4 * tick,
		trial:     4 * tick,
		overdue:   time.Second,
		canary:    time.Minute,
		pause:     tick,
		maxRetry:  2 * tick,
		maxAsk:    2 * tick,
		maxRelist: time.Minute,
	}
	hub := NewHub(t.Context(), client)
	return api, hub, Watch(hub, Resource{Plural: "things"}, func(o *Object) (int, bool) { return Decode[int](o.Spec) })
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never held")
		}
	}
}

func TestViewsShareAWatchAndSeeOnlyTheirOwnChanges(t *testing.T) {
	api, hub, numbers := watchFake(t)
	names := Watch(hub, Resource{Plural: "things"}, func(*Object) (bool, bool) { return true, true })
	before, err := Sync(t.Context(), names)
	current := func() map[Key]int {
		_, _ = Sync(t.Context(), numbers)
		return numbers.Items()
	}
	if got := fmt.Sprint(current(), len(names.Items())); err != nil || got != "map[n/a:1] 3" {
		t.Fatal(got, err)
	}
	api.watch.Store(sends(`{"type":"MODIFIED","object":` + item("a", "2") + `}`))
	eventually(t, func() bool { return current()[Key{"n", "a"}] == 2 })
	if after, _ := Sync(t.Context(), names); after != before || api.lists.Load() != 1 {
		t.Errorf("the revision went from %d to %d, with %d lists", before, after, api.lists.Load())
	}
	api.watch.Store(sends(`{"object":` + item("a", "2") + `,"type":"DELETED"}`))
	eventually(t, func() bool {
		return len(current()) == 0 && Require(t.Context(), names) == nil && len(names.Items()) == 2
	})
}

func TestAnExpiredWatchIsNoFailure(t *testing.T) {
	api, _, view := watchFake(t)
	api.watch.Store(func(w http.ResponseWriter, r *http.Request) {
		if api.lists.Load() < 4 {
			sends(`{"type":"ERROR","object":{"kind":"Status","code":410,"reason":"Expired"}}`)(w, r)
		} else {
			sends()(w, r)
		}
	})
	eventually(t, func() bool {
		if err := Require(t.Context(), view); err != nil {
			t.Fatal(err)
		}
		return api.lists.Load() == 4
	})
}

func TestADeadWatchFailsAndStaysFailedThoughItOpens(t *testing.T) {
	for want, dead := range map[string]func(http.ResponseWriter, *http.Request){
		"went silent": func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
		"permission to watch things in all namespaces": func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusForbidden)
		},
	} {
		t.Run(want, func(t *testing.T) {
			api, _, view := watchFake(t)
			api.watch.Store(dead)
			eventually(t, func() bool { return Require(t.Context(), view) != nil })
			eventually(t, func() bool {
				if err := Require(t.Context(), view); err == nil || errors.Is(err, ErrAbsent) ||
					!strings.Contains(err.Error(), want) {
					t.Fatal(err)
				}
				return api.watches.Load() >= 3
			})
			api.watch.Store(sends())
			eventually(t, func() bool { return Require(t.Context(), view) == nil })
		})
	}
}

func TestAQuietResourceIsNotListedAgain(t *testing.T) {
	api, _, view := watchFake(t)
	eventually(t, func() bool {
		if err := Require(t.Context(), view); err != nil || api.lists.Load() != 1 {
			t.Fatal(err, api.lists.Load())
		}
		return api.watches.Load() > 5
	})
}

func TestWatchesThroughWhichNothingArrivesAreAFailure(t *testing.T) {
	api, hub, view := watchFake(t)
	hub.Cluster.(*Client).timing.maxRelist = time.Millisecond
	api.swallowsCanaries.Store(true)
	eventually(t, func() bool { return errors.Is(Require(t.Context(), view), errHollow) })
	eventually(t, func() bool {
		if Require(t.Context(), view) == nil {
			t.Fatal("a list has cleared the failure")
		}
		return api.lists.Load() > 5
	})
	api.swallowsCanaries.Store(false)
	eventually(t, func() bool { return Require(t.Context(), view) == nil })
}

func TestRetryAfterIsKeptForThatPathAlone(t *testing.T) {
	var requests atomic.Int32
	client := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Retry-After", "30")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	client.timing.pause = time.Millisecond
	for _, path := range []string{"/a", "/a", "/b", "/a"} {
		if err := client.Get(t.Context(), path, nil); StatusCode(err) != http.StatusTooManyRequests {
			t.Errorf("%s: %v", path, err)
		}
	}
	if requests.Load() != 2 {
		t.Errorf("%d requests reached the server", requests.Load())
	}
}

func TestAWatchThatNeverLastsIsAFailure(t *testing.T) {
	for want, hollow := range map[string]func(http.ResponseWriter, *http.Request){
		"ends before its time": func(http.ResponseWriter, *http.Request) {},
		"HTTP 410":             sends(`{"type":"ERROR","object":{"kind":"Status","code":410}}`),
		"is not the JSON":      sends(`<html>`),
		"is throttling": func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		t.Run(want, func(t *testing.T) {
			api, hub, view := watchFake(t)
			timing := &hub.Cluster.(*Client).timing
			timing.watch = time.Second
			timing.trial = time.Second
			api.watch.Store(hollow)
			eventually(t, func() bool { return strings.Contains(fmt.Sprint(Require(t.Context(), view)), want) })
		})
	}
}

func TestRelistingBacksOffUntilAWatchWorks(t *testing.T) {
	f := &follower{
		Client: &Client{timing: defaultTiming()},
		sink:   &feed{hub: NewHub(t.Context(), nil), tried: make(chan struct{})},
	}
	f.resetBackoff()
	lists := 0
	for elapsed := time.Duration(0); elapsed < 2*time.Minute; lists++ {
		elapsed += f.recoverFrom(&requestError{code: http.StatusGone})
	}
	if lists > 10 {
		t.Errorf("%d lists in two minutes", lists)
	}
}

func TestAResetWatchResumesWithoutAListOrAFailure(t *testing.T) {
	api, _, view := watchFake(t)
	api.watch.Store(func(w http.ResponseWriter, r *http.Request) {
		next := r.URL.Query().Get("resourceVersion") + "0"
		_, _ = fmt.Fprintf(
			w, `{"type":"MODIFIED","object":{"metadata":{"namespace":"n","name":"a","resourceVersion":%q},"spec":%d}}`,
			next, len(next))
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	eventually(t, func() bool {
		if err := Require(t.Context(), view); err != nil || api.lists.Load() != 1 {
			t.Fatal(err, api.lists.Load())
		}
		return view.Items()[Key{"n", "a"}] > 3*maxFailures
	})
}

func TestAPanicInTrimFailsThatViewAloneUntilTheObjectGoes(t *testing.T) {
	api, hub, sound := watchFake(t)
	buggy := Watch(hub, Resource{Plural: "things"}, func(o *Object) (int, bool) {
		if o.Metadata.Name == "b" {
			panic("hunter2")
		}
		return 0, true
	})
	if err := fmt.Sprint(Require(t.Context(), buggy)); !strings.Contains(err, "things n/b: internal error") ||
		strings.Contains(err, "hunter2") || Require(t.Context(), sound) != nil {
		t.Fatal(err)
	}
	api.watch.Store(sends(`{"type":"DELETED","object":` + item("b", "1") + `}`))
	eventually(t, func() bool { return Require(t.Context(), buggy) == nil })
}

func TestAServerThatAnswersIsNotCalledUnreachable(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"is not the JSON that it should be": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "<html>")
		},
		"is throttling the exporter": func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		client := clientOf(t, answer)
		client.timing.pause = time.Millisecond
		_, err := client.List(t.Context(), Resource{Plural: "things"}, "v1", func(*Object) {})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
