package lab

import (
	"fmt"
	"os"
	"slices"
	"sync"
)

// Session is a T for use outside a test: in the demo, and for what tests share.
type Session struct {
	mu       sync.Mutex
	cleanups []func()
}

// Helper does nothing.
func (*Session) Helper() {}

// Cleanup registers a function for Exit.
func (s *Session) Cleanup(cleanup func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

// Fatalf cleans up and ends the process.
func (s *Session) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	s.Exit(1)
}

// Exit cleans up, the latest first, and ends the process.
func (s *Session) Exit(status int) {
	s.mu.Lock()
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	os.Exit(status)
}
