// Package checktest holds remedies to the rules that all of them must keep.
package checktest

import (
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"cozystack-exporter/internal/check"
)

// Shell is the command line of a shell that reads what a person pastes.
type Shell []string

// Bash is that shell.
func Bash() Shell { return Shell{"bash"} }

// Zsh is zsh at its prompt, as it comes: it knows no comments there, and expands history.
func Zsh() Shell { return Shell{"zsh", "-f", "-i", "+Z", "+o", "promptsp", "+o", "promptcr"} }

// Shells are those that remedies must run in.
func Shells() []Shell { return []Shell{Bash(), Zsh()} }

// Paste gives a script to a shell, and returns what it prints.
func Paste(t testing.TB, shell Shell, script string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.Command(shell[0], shell[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Environ(), "PS1=", "PS2=", "TMPDIR="+cmd.Dir)
	cmd.Stdin = strings.NewReader(script + "\n")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or zsh would read from the terminal of the tests
	cmd.Stdout = &out
	cmd.Stderr = &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatalf("%v; test/setup.sh unit installs it", err)
	}
	return out.String(), errs.String()
}

// failingTools stand in for a cluster that cannot be reached, and print what they are asked.
const failingTools = `exec 3>&1
record() { printf '<%s>' "$@" >&3; echo >&3; return 1; }
kubectl() { record kubectl "$@"; }
sh() { record sh "$@"; }
ovn-appctl() { record ovn-appctl "$@"; }
ovsdb-tool() { record ovsdb-tool "$@"; }
tail() { record tail "$@"; }
df() { record df "$@"; }
`

var (
	// ChangePattern matches a command that changes something.
	ChangePattern = regexp.MustCompile(`\b(patch|annotate|label|delete|restart|scale|apply|create|drain|uncordon|` +
		`cluster/kick|cluster/change-election-timer|chassis-del|kill|pause|resume|mv)[ >;]`)
	numberPattern = regexp.MustCompile(`\d+`)

	pasted sync.Map
)

// RequireSoundRemedies requires that advice holds no command, that both shells
// make the same of each command, and that it changes nothing while reads fail.
func RequireSoundRemedies(t testing.TB, findings []check.Finding) {
	t.Helper()
	for _, f := range findings {
		if len(f.Steps) == 0 {
			t.Errorf("%s has no remedy", f.Identity())
		}
		for _, step := range f.Steps {
			if (step.Advice == "") == (step.Command == "") || strings.Contains(step.Advice, "kubectl ") {
				t.Errorf("%s mixes advice and commands: %+v", f.Identity(), step)
			}
			// Commands that differ only in their numbers are tried once.
			if _, seen := pasted.LoadOrStore(numberPattern.ReplaceAllString(step.Command, ""), true); !seen {
				requireSoundCommand(t, step.Command)
			}
		}
	}
}

func requireSoundCommand(t testing.TB, command string) {
	t.Helper()
	var outputs []string
	for _, shell := range Shells() {
		out, errs := Paste(t, shell, failingTools+command+"\necho the end")
		if errs != "" || !strings.HasSuffix(out, "the end\n") {
			t.Errorf("%s cannot run\n%s\n%s%s", shell[0], command, out, errs)
		}
		if ChangePattern.MatchString(out) {
			t.Errorf("with every read failing, it ran %s", out)
		}
		outputs = append(outputs, out)
	}
	if outputs[0] != outputs[1] {
		t.Errorf("the shells differ on\n%s\n%q", command, outputs)
	}
}
