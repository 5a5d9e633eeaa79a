package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func someCommand() Command {
	return Command{Pod: Key{"ovn", "pod"}, Args: []string{"true"}, Stdout: io.Discard, Stderr: io.Discard}
}

// A failure here is a hang, which go test reports with the stacks.
func TestExecClosesItsSocketWhenCancelledMidHandshake(t *testing.T) {
	for transport, method := range map[string]string{"WebSocket": http.MethodGet, "SPDY": http.MethodPost} {
		t.Run(transport, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			closed := make(chan struct{})
			client := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method != method {
					w.WriteHeader(http.StatusBadRequest)
					return
				}
				cancel()
				<-r.Context().Done()
				close(closed)
			}))
			if client.Exec(ctx, someCommand()) == nil {
				t.Error("a cancelled exec succeeded")
			}
			<-closed
		})
	}
}

func TestARefusedExecKeepsItsStatusAndNamesThePermission(t *testing.T) {
	err := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w,
			`{"kind":"Status","apiVersion":"v1","message":"User \"x\" cannot create resource \"pods/exec\""}`)
	})).Exec(t.Context(), someCommand())
	if !IsDenied(err) || !strings.Contains(err.Error(), "create pods/exec in namespace ovn") {
		t.Error(err)
	}
}

func TestAFailedExecDoesNotQuoteItsCommand(t *testing.T) {
	client := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprintf(`error sending request: Post "https://node:10250/exec/n/p/c?%s": connection refused`,
			r.URL.RawQuery), http.StatusInternalServerError)
	}))
	err := client.Exec(t.Context(),
		Command{Pod: Key{"n", "p"}, Args: []string{"bash", "-c", "a long script"}, Stdout: io.Discard})
	if err == nil || strings.Contains(err.Error(), "script") ||
		!strings.Contains(err.Error(), `c": connection refused`) ||
		StatusCode(err) != http.StatusInternalServerError {
		t.Error(err)
	}
}
