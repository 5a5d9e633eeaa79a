package central

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"cozystack-exporter/internal/kube"
)

// Pool keeps the script running in each container that it is told of.
type Pool struct {
	start   func(Container) *Keeper
	keepers map[string]*Keeper // by the container's instance
}

// NewPool returns a pool whose streams end with ctx. answerMiB bounds one answer.
func NewPool(ctx context.Context, exec Exec, answerMiB int) *Pool {
	return &Pool{keepers: map[string]*Keeper{}, start: func(c Container) *Keeper { return startKeeper(ctx, exec, answerMiB, c) }}
}

// Empty reports whether no stream is held or sought.
func (p *Pool) Empty() bool { return len(p.keepers) == 0 }

// Hold keeps a stream to each running container, ready or not, and to no other.
func (p *Pool) Hold(containers []Container) {
	running := map[string]bool{}
	for _, c := range containers {
		if c.Stopped != "" {
			continue
		}
		running[c.Instance] = true
		if p.keepers[c.Instance] == nil {
			p.keepers[c.Instance] = p.start(c)
		}
	}
	for instance, k := range p.keepers {
		if !running[instance] {
			k.stop()
			delete(p.keepers, instance)
		}
	}
}

// Keeper returns the keeper of a container that is held.
func (p *Pool) Keeper(c Container) *Keeper { return p.keepers[c.Instance] }

// Each asks all held containers at once, and returns the results by pod name.
func Each[T any](p *Pool, ask func(*Keeper) T) (map[string]T, error) {
	results := map[string]T{}
	var mu sync.Mutex
	var asking errgroup.Group
	for _, k := range p.keepers {
		asking.Go(func() error {
			return kube.Recovering(func() error {
				result := ask(k)
				mu.Lock()
				defer mu.Unlock()
				results[k.Container.Pod.Name] = result
				return nil
			})
		})
	}
	err := asking.Wait()
	return results, err
}
