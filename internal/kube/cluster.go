package kube

import (
	"context"
	"time"
)

// Cluster is where objects and the time come from: an API server, or files
// that stand in for one. Domains reach it only through a Hub.
type Cluster interface {
	// Follow keeps a sink current with a resource until ctx ends.
	Follow(ctx context.Context, r Resource, sink Sink)
	// Visit reads a resource once. It returns ErrAbsent if that is not installed.
	Visit(ctx context.Context, r Resource, visit func(*Object)) error
	// Holds reports whether an object of the resource that is not seen in a
	// namespace therefore does not exist.
	Holds(r Resource, namespace string) bool
	// Partial reports whether that is ever false, as it is for files.
	Partial() bool

	// The next three ask a server itself. Where there is none, they return ErrAbsent.

	// Get decodes the JSON document at a path.
	Get(ctx context.Context, path string, into any) error
	// List is Visit at a given version, for judging the list itself.
	List(ctx context.Context, r Resource, version string, visit func(*Object)) (ListHeader, error)
	// Exec runs a command in a pod.
	Exec(ctx context.Context, command Command) error

	// Now is the time to judge by.
	Now() time.Time
}

// Sink takes the objects of one resource, from one goroutine.
type Sink interface {
	// Replace swaps all objects for those that list visits, unless it fails.
	Replace(list func(visit func(*Object)) error) error
	Change(o *Object, deleted bool)
	// SetState says why the objects cannot be trusted, or with nil that they can.
	SetState(err error)
}

// At returns the cluster with its clock stopped at a moment.
func At(cluster Cluster, now time.Time) Cluster { return stopped{cluster, now} }

type stopped struct {
	Cluster
	now time.Time
}

func (s stopped) Now() time.Time { return s.now }
