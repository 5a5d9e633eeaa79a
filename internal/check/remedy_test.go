package check

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

func TestAnyWordReachesTheCommandUnchanged(t *testing.T) {
	pieces := []string{"a", " ", "'", `"`, `\`, "$(id)", "`id`", "\n", "\x1b[2J", "*", "~", ";", "#", "é", "\u202e",
		"\xff", "!", "{a,b}", "7"}
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{""}
	for range 500 {
		word := ""
		for range 1 + random.IntN(5) {
			word += pieces[random.IntN(len(pieces))]
		}
		words = append(words, word)
	}
	script := string(Advice("%s", "x\necho escaped")) + "\n" +
		string(Command(append([]string{"printf", `%s\0`}, words...)...))
	out, err := exec.Command("bash", "-c", script).Output()
	if err != nil || string(out) != strings.Join(words, "\x00")+"\x00" || strings.Count(script, "\n") != 1 ||
		strings.Contains(script, "\x1b") {
		t.Fatalf("%v\n%s\n%q", err, script, out)
	}
}

func TestKubectlFlagsGoOnlyToKubectl(t *testing.T) {
	f := WithKubectlFlags(New(MigrationStuck, nil, "", Advice("kubectl is next"), Kubectl("a", "get", "pods")),
		[]string{"--context=my prod"})
	if want := "# kubectl is next\nkubectl '--context=my prod' -n a get pods"; f.Remedy != want {
		t.Errorf("got %q", f.Remedy)
	}
}

func TestNoNameIsCopiedWholeOrRaw(t *testing.T) {
	name := "a\x1b" + strings.Repeat("x", 1<<20)
	f := New(MigrationStuck, Labels{"a": name, "b": name + "y"}, "It is "+name, Advice("%s", name),
		Kubectl("a", "get", name))
	if text := f.Identity() + f.Detail + f.Remedy; len(text) > 3*maxSentence || strings.Contains(text, "\x1b") ||
		f.Labels["a"] == f.Labels["b"] {
		t.Errorf("%d bytes: %.200q", len(text), text)
	}
}
