package central

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// readOnly matches every command that the script may run, as the stand-ins for its tools print it.
var readOnly = regexp.MustCompile(`^(-T 3 -t (ovn-northd (status|[ns]b-connection-status)` +
	`|/run/ovn[ns]b_db\.ctl (cluster/status|ovsdb-server/get-db-storage-status) OVN_\w+)` +
	`|--timeout=3 query unix:/run/ovn[ns]b_db\.sock \["\w+",\{"op":"select",[^{}]*\}\])\n@@ 7 0\n$`)

func TestNoWordOnStdinMakesTheScriptWrite(t *testing.T) {
	dir := t.TempDir()
	for _, tool := range []string{"ovn-appctl", "ovsdb-client"} {
		if err := os.WriteFile(filepath.Join(dir, tool), []byte("#!/bin/sh\necho \"$@\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	run := func(words ...string) string {
		cmd := exec.Command("bash", "-c", script)
		cmd.Dir = dir
		cmd.Stdin = strings.NewReader(strings.Join(words, " ") + "\n")
		cmd.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "OVN_RUNDIR=/run"}
		out, _ := cmd.CombinedOutput()
		return strings.TrimPrefix(string(out), "@@ ready 0\n")
	}
	attacks := []string{"$(>ran)", "`>ran`", "1;>ran", "a[$(>ran)]", "*", "../x", "-h", "pause", "exit", "cluster/kick",
		"transact", `"},{"op":"delete`, "ports extra", ""}
	// Every word of the script is tried, so that a query that is added is tried too.
	words := slices.Concat(attacks,
		slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`[a-z]+`).FindAllString(script, -1)))))
	answered := 0
	for _, target := range []string{"nb", "sb", "northd"} {
		for _, word := range words {
			if got := run("7", "3", target, word); readOnly.MatchString(got) {
				answered++
			} else if got != "" {
				t.Errorf("%s %s ran %q", target, word, got)
			}
		}
	}
	for _, attack := range attacks {
		if got := run(attack, "3", "nb", "ports") + run("7", attack, "nb", "ports") +
			run("7", "3", attack, "ports"); got != "" {
			t.Errorf("%q ran %q", attack, got)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil || answered != 13 {
		t.Errorf("%d queries were answered, and the mark of an attack gave %v", answered, err)
	}
}
