package kube

import (
	"context"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Backoff doubles its pause from least to most. A copy starts afresh.
func Backoff(least, most time.Duration) wait.Backoff {
	return wait.Backoff{Duration: least, Factor: 2, Cap: most, Steps: math.MaxInt}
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
