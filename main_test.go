package main

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cozystack-exporter/internal/ui/report"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){program: main, "crash": crash}) }

// crash ends in what no recover can catch, as a lack of memory does.
func crash() {
	crashUnmistakably()
	new(sync.Mutex).Unlock()
}

func TestACrashHasNoExitStatusOfAVerdict(t *testing.T) {
	if err := exec.Command("crash").Run(); err == nil || !strings.Contains(err.Error(), "signal: aborted") {
		t.Error(err)
	}
}

// The scripts hold the cases for flags and files, which need no cluster.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "refuses": refuses},
	})
}

// exits STATUS ARG... runs the exporter, and requires an exit status.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	want, err := strconv.Atoi(args[0])
	if negated || err != nil {
		ts.Fatalf("usage: exits STATUS ARG...")
	}
	got := 0
	err = ts.Exec(program, args[1:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// refuses PHRASE ARG... requires exit status 3, and no output but one line on stderr with the phrase.
func refuses(ts *testscript.TestScript, negated bool, args []string) {
	exits(ts, negated, append([]string{strconv.Itoa(report.ExitUnknown)}, args[1:]...))
	stderr := ts.ReadFile("stderr")
	if ts.ReadFile("stdout") != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, args[0]) {
		ts.Fatalf("want only one line on stderr, with %q", args[0])
	}
}
