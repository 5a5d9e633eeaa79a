package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/test/lab"
)

var (
	blockPattern = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// mistakePattern matches what the shell and its tools say of a command that is wrong in itself.
	mistakePattern = regexp.MustCompile(`(?mi)^(bash|sh|zsh|awk|gawk|mawk|grep|sed|cut|tr):.*` +
		`|.*(unknown (flag|command|shorthand)|unrecognized option|requires (at least|an? )` +
		`|error parsing jsonpath|error executing jsonpath|doesn't have a resource type|\(BadRequest\)|^usage:).*`)
	// settingsPattern matches the lines in which the reader fills in names.
	settingsPattern = regexp.MustCompile(`(?m)^\w+=[\w-]+( \w+=[\w-]+)*$`)
)

// blocksOf returns the shell blocks of a page of the manual.
func blocksOf(t *testing.T, path ...string) (blocks []string) {
	for _, block := range blockPattern.FindAllStringSubmatch(lab.ReadFile(t,
		lab.Path(append([]string{"docs"}, path...)...)), -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}

// runbookScript is every command of a finding's runbook, filled in from its labels and with OVN's namespace.
func runbookScript(t *testing.T, f lab.Finding, ovnNamespace string) string {
	settings := " ns=" + ovnNamespace
	for name, value := range f.Labels {
		settings += " " + name + "=" + check.Quote(value)
	}
	script := strings.Join(blocksOf(t, "runbooks", f.Check+".md"), "")
	return settingsPattern.ReplaceAllStringFunc(script, func(line string) string { return line + settings })
}

// withExporter puts the exporter on the PATH of a script.
func withExporter(script string) string {
	return "PATH=" + filepath.Dir(string(exporter())) + ":$PATH\n" + script
}

// paste runs commands in stock zsh as a person would: on past errors. It fails on those that
// the commands themselves are to blame for, or a broken guard would pass for one that refuses.
func paste(t *testing.T, cluster *lab.Cluster, script string) string {
	t.Helper()
	return pasteIn(t, checktest.Zsh(), cluster, script)
}

// pasteAgain is paste in bash, so that what is pasted twice meets both shells.
func pasteAgain(t *testing.T, cluster *lab.Cluster, script string) string {
	t.Helper()
	return pasteIn(t, checktest.Bash(), cluster, script)
}

func pasteIn(t *testing.T, shell checktest.Shell, cluster *lab.Cluster, script string) string {
	t.Helper()
	cmd := cluster.Command(shell[0], shell[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Env, "KUBE_EDITOR=true", "PS1=", "PS2=")
	cmd.Stdin = strings.NewReader(withExporter(script) + "\n")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	out, _ := cmd.CombinedOutput()
	if mistake := mistakePattern.Find(out); mistake != nil {
		t.Fatalf("%s\n%s\n%s", mistake, script, out)
	}
	return string(out)
}

// pasteBlind runs commands while every exec fails, and requires that they then try to change nothing.
func pasteBlind(t *testing.T, cluster *lab.Cluster, script string) {
	t.Helper()
	attempts := filepath.Join(t.TempDir(), "attempts")
	paste(t, cluster, `kubectl() {
  case " $* " in
    *" exec "*) echo "error: unable to upgrade connection" >&2; return 1 ;;
    *" get "* | *" describe "* | *" logs "*) command kubectl "$@" ;;
    *) echo "$*" >>`+attempts+` ;;
  esac
}
`+script)
	if tried, err := os.ReadFile(attempts); err == nil {
		t.Fatalf("with exec failing, it ran kubectl %s\n%s", tried, script)
	}
}
