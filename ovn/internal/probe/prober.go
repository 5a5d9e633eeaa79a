// Package probe asks each ovn-central container about both of its databases.
package probe

import (
	"context"
	"maps"
	"strings"
	"sync"
	"time"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/podexec"
	"cozystack-exporter/ovn/internal/status"
)

// storageInterval is how often a good storage status is read again. Asking
// every round would double the cost of one.
const storageInterval = 20 * time.Second

// maxAnswerMiB is far past the status of any real cluster.
const maxAnswerMiB = 1

// Answers are what the databases of one pod said.
type Answers = map[central.Database]status.Answer

// Prober asks on held streams.
type Prober struct {
	*podexec.Pool
	timeout time.Duration

	mu sync.Mutex
	// goodStorage is when each server last said "ok".
	goodStorage map[server]time.Time
}

type server struct {
	instance string
	database central.Database
	uuid     string
}

// New returns a prober whose streams end with ctx. timeout bounds one database's answer.
func New(ctx context.Context, exec podexec.Exec, timeout time.Duration) *Prober {
	return &Prober{
		Pool:        central.NewPool(ctx, exec, maxAnswerMiB),
		timeout:     timeout,
		goodStorage: map[server]time.Time{},
	}
}

// Probe returns the answers of all held containers, by pod name.
func (p *Prober) Probe(ctx context.Context) (map[string]Answers, error) {
	maps.DeleteFunc(p.goodStorage, func(_ server, at time.Time) bool { return time.Since(at) >= storageInterval })
	return podexec.Each(p.Pool, func(conn *podexec.Connection) Answers { return p.probe(ctx, conn) })
}

// ForgetStorage makes the next round read every storage status.
func (p *Prober) ForgetStorage() { clear(p.goodStorage) }

func (p *Prober) probe(ctx context.Context, conn *podexec.Connection) Answers {
	replies, err := conn.Ask(ctx, p.timeout, []string{"nb status", "sb status"})
	answers := Answers{}
	for i, db := range central.Databases() {
		if i >= len(replies) {
			answers[db] = status.Answer{State: status.StateUnreachable, Why: err.Error()}
			continue
		}
		a := status.Interpret(replies[i], p.timeout)
		if a.Up() {
			a.Storage, a.StorageUnread = p.readStorage(ctx, conn, db, a.View)
		}
		answers[db] = a
	}
	return answers
}

// readStorage remembers only "ok", and only for the server that said it.
func (p *Prober) readStorage(
	ctx context.Context, conn *podexec.Connection, db central.Database, view *status.View,
) (storage, unread string) {
	asked := server{instance: conn.Container.Instance, database: db}
	if view != nil {
		asked.uuid = view.UUID
	}
	p.mu.Lock()
	_, good := p.goodStorage[asked]
	p.mu.Unlock()
	if good {
		return "ok", ""
	}
	replies, err := conn.Ask(ctx, p.timeout, []string{string(db) + " storage"})
	if err != nil {
		return "", err.Error()
	}
	_, storage, _ = strings.Cut(strings.TrimSpace(replies[0].Text), "status: ")
	if replies[0].Exit != 0 || storage == "" {
		return "", replies[0].Failure()
	}
	if storage == "ok" {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.goodStorage[asked] = time.Now()
	}
	return storage, ""
}
