package ovn

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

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
