package check_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
)

func TestAnyWordReachesTheCommandUnchanged(t *testing.T) {
	pieces := []string{"a", " ", "'", `"`, `\`, "$(id)", "`id`", "\n", "\x1b[2J", "*", "~", ";", "#", "é", "\u202e",
		"\xff", "!", "{a,b}", "7", "=", "%s", "kubectl "}
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{""}
	for range 500 {
		word := ""
		for range 1 + random.IntN(5) {
			word += pieces[random.IntN(len(pieces))]
		}
		words = append(words, word)
	}
	f := check.New(check.MigrationStuck, nil, "", check.Command(`printf '%%s\0' %s`, words))
	script := check.WithKubectlFlags(f, []string{"--context=a"}).Steps[0].Command
	if strings.ContainsAny(script, "\n\x1b") {
		t.Errorf("%q", script)
	}
	for _, shell := range checktest.Shells() {
		if out, _ := checktest.Paste(t, shell, script); out != strings.Join(words, "\x00")+"\x00" {
			t.Errorf("%s: %q", shell, out)
		}
	}
}

func TestANameCannotBecomeAFlag(t *testing.T) {
	if got := check.Kubectl("-A", "get pod %s", "--server=x").Command; strings.Contains(got, "server") ||
		strings.Contains(got, "-A") {
		t.Error(got)
	}
}

func TestEachKubectlGetsTheFlagsUnlessItHasItsOwnCluster(t *testing.T) {
	read := check.Command(`[ "$(%s)" ]`, check.Kubectl("a", "get pods"))
	elsewhere := check.Command("kubectl --kubeconfig=other version")
	before := check.New(check.MigrationStuck, nil, "", check.Advice("Look\nhere:"), check.All(read, elsewhere),
		check.Optional(check.Command("kubectl edit x")))
	after := check.WithKubectlFlags(before, []string{"--context=my prod"})
	const want = `# Look\nhere:
[ "$(kubectl '--context=my prod' -n a get pods)" ] &&
kubectl --kubeconfig=other version
# kubectl '--context=my prod' edit x`
	if after.Remedy != want || after.Steps[2].Command != "kubectl '--context=my prod' edit x" {
		t.Errorf("got %q, %q", after.Remedy, after.Steps[2].Command)
	}
	if before.Steps[2].Command != "kubectl edit x" {
		t.Errorf("the verdict's own finding has changed: %q", before.Steps[2].Command)
	}
}

func TestNoNameIsCopiedWholeOrRaw(t *testing.T) {
	name := "a\x1b" + strings.Repeat("x", 1<<20)
	f := check.New(check.MigrationStuck, check.Labels{"a": name, "b": name + "y"}, "It is "+name,
		check.Advice("%s", name), check.Kubectl("a", "get %s", name))
	if text := f.Identity() + f.Detail + f.Remedy; len(text) > 12000 || strings.Contains(text, "\x1b") ||
		f.Labels["a"] == f.Labels["b"] {
		t.Errorf("%d bytes: %.200q", len(text), text)
	}
}
