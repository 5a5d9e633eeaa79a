package kube

import (
	"context"
	"time"
)

// Backoff spaces out attempts, doubling the pause from Min to Max.
type Backoff struct {
	Min, Max time.Duration
	last     time.Duration
}

// Reset makes the next pause the shortest.
func (b *Backoff) Reset() { b.last = 0 }

// Wait pauses, and returns false if ctx ends first.
func (b *Backoff) Wait(ctx context.Context) bool {
	b.last = min(max(2*b.last, b.Min), b.Max)
	return Sleep(ctx, b.last)
}

// Sleep pauses, and returns false if ctx ends first.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
