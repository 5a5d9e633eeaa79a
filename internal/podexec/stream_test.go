package podexec

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"cozystack-exporter/internal/kube"
)

func oneRequest() []string { return []string{"nb status"} }

// scripted greets, and then lets respond answer each request until it returns false.
func scripted(respond func(out io.Writer, serial string) bool) Exec {
	return func(_ context.Context, command kube.Command) error {
		_, _ = io.WriteString(command.Stdout, "@@ ready 0\n")
		for lines := bufio.NewScanner(command.Stdin); lines.Scan(); {
			if !respond(command.Stdout, strings.Fields(lines.Text())[0]) {
				break
			}
		}
		return nil
	}
}

func writes(format string, more bool) func(io.Writer, string) bool {
	return func(out io.Writer, serial string) bool {
		_, _ = io.WriteString(out, strings.ReplaceAll(format, "SERIAL", serial))
		return more
	}
}

func TestOnlyWholeAnswersCount(t *testing.T) {
	for want, respond := range map[string]func(io.Writer, string) bool{
		"[{1 2 a\nb\n}] <nil>":  writes("a\nb\n@@ SERIAL 2\n", true),
		"[{1 142 cut}] <nil>":   writes("cut@@ SERIAL 142\n", false),
		"the exec stream ended": writes("Servers:\n@@ SERIAL 14", false),
		"not asked for":         writes("@@ 99 0\n", true),
		"limit of 1 MiB":        writes(strings.Repeat("line\n", (1<<20)/4), true),
		"exceeded":              writes(strings.Repeat("x", 2*(1<<20)), true),
		"no answer within 5s":   writes("half", true),
	} {
		synctest.Test(t, func(t *testing.T) {
			s, err := openStream(t.Context(), scripted(respond), Script{AnswerMiB: 1}, Container{})
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprintln(s.ask(3*time.Second, oneRequest())); !strings.Contains(got, want) {
				t.Errorf("got %.200q, want %q", got, want)
			}
		})
	}
}

func TestAStreamIsRenewedAndOutlivesFailedRenewals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts, open atomic.Int32
		var broken atomic.Bool
		exec := func(ctx context.Context, command kube.Command) error {
			attempts.Add(1)
			if broken.Load() {
				<-ctx.Done()
				return ctx.Err()
			}
			open.Add(1)
			defer open.Add(-1)
			return scripted(writes("@@ SERIAL 0\n", true))(ctx, command)
		}
		h := connect(t.Context(), exec, Script{AnswerMiB: 1}, Container{})
		askFor := func(length time.Duration) {
			for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(time.Second) {
				if _, err := h.Ask(t.Context(), time.Second, oneRequest()); err != nil {
					t.Fatal(err)
				}
			}
			synctest.Wait()
		}
		askFor(2*renewal + time.Minute)
		if attempts.Load() != 3 || open.Load() != 1 {
			t.Errorf("%d streams opened, %d still are", attempts.Load(), open.Load())
		}
		broken.Store(true)
		askFor(5 * renewal)
		if attempts.Load() < 10 || attempts.Load() > 80 {
			t.Errorf("%d attempts in ten minutes", attempts.Load())
		}
	})
}

func TestAFailingPodIsRetriedWithBackoffAndDelaysNoRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts atomic.Int32
		p := connect(t.Context(), func(context.Context, kube.Command) error {
			attempts.Add(1)
			return errors.New("no route")
		}, Script{AnswerMiB: 1}, Container{})
		time.Sleep(time.Minute)
		asked := time.Now()
		if _, err := p.Ask(t.Context(), time.Second, oneRequest()); fmt.Sprint(err) != "no route" ||
			time.Since(asked) > 0 || attempts.Load() > 25 {
			t.Errorf("%+v after %s and %d attempts", err, time.Since(asked), attempts.Load())
		}
	})
}
