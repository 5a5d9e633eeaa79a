package ovn

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"cozystack-exporter/internal/kube"
)

func oneRequest() []request { return []request{{"nb", "status"}} }

// scripted greets, and then lets respond answer each request until it returns false.
func scripted(respond func(out io.Writer, serial string) bool) execFunc {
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
		"limit of 1 MiB":        writes(strings.Repeat("line\n", maxOutput/4), true),
		"exceeded":              writes(strings.Repeat("x", 2*maxOutput), true),
		"no answer within 5s":   writes("half", true),
	} {
		synctest.Test(t, func(t *testing.T) {
			s, err := openStream(t.Context(), scripted(respond), kube.Key{}, "")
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
			if attempts.Add(1); broken.Load() {
				<-ctx.Done()
				return ctx.Err()
			}
			open.Add(1)
			defer open.Add(-1)
			return scripted(writes("@@ SERIAL 0\n", true))(ctx, command)
		}
		h := startProber(t.Context(), exec, pod{}).holder
		askFor := func(length time.Duration) {
			for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(time.Second) {
				if _, err := h.ask(t.Context(), time.Second, oneRequest()); err != nil {
					t.Fatal(err)
				}
			}
			synctest.Wait()
		}
		if askFor(2*renewal + time.Minute); attempts.Load() != 3 || open.Load() != 1 {
			t.Errorf("%d streams opened, %d still are", attempts.Load(), open.Load())
		}
		broken.Store(true)
		if askFor(5 * renewal); attempts.Load() < 10 || attempts.Load() > 60 {
			t.Errorf("%d attempts in ten minutes", attempts.Load())
		}
	})
}

func TestAFailingPodIsRetriedWithBackoffAndDelaysNoRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts atomic.Int32
		p := startProber(t.Context(), func(context.Context, kube.Command) error {
			attempts.Add(1)
			return errors.New("no route")
		}, pod{})
		time.Sleep(time.Minute)
		asked := time.Now()
		if a := p.probe(t.Context(), time.Second)["sb"]; a.why != "no route" || time.Since(asked) > 0 || attempts.Load() > 15 {
			t.Errorf("%+v after %s and %d attempts", a, time.Since(asked), attempts.Load())
		}
	})
}

func TestTheScriptRunsNothingFromStdin(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ovn-appctl"), []byte("#!/bin/sh\necho \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	run := func(line string) string {
		cmd := exec.Command("bash", "-c", script)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(line+"\n")
		cmd.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "OVN_RUNDIR=/run"}
		out, _ := cmd.CombinedOutput()
		return strings.TrimPrefix(string(out), "@@ ready 0\n")
	}
	if got := run("7 3 sb storage"); got != "-T 3 -t /run/ovnsb_db.ctl ovsdb-server/get-db-storage-status OVN_Southbound\n@@ 7 0\n" {
		t.Errorf("got %q", got)
	}
	for field := range 4 {
		for _, attack := range []string{"$(>ran)", "`>ran`", "1;>ran", "a[$(>ran)]", "*", "../x", "-h", "cluster/kick", "status extra", ""} {
			words := []string{"7", "3", "nb", "status"}
			words[field] = attack
			got := run(strings.Join(words, " "))
			if _, err := os.Stat(filepath.Join(dir, "ran")); got != "" || err == nil {
				t.Errorf("%q gave %q", words, got)
			}
		}
	}
}
