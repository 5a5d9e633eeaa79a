package finding

import (
	"fmt"
	"strings"
)

// Step is one line of a remedy. Its constructors keep text from the cluster
// from becoming shell syntax.
type Step string

// Advice is a step for the reader: a shell comment.
func Advice(format string, args ...any) Step {
	return Step("# " + Printable(fmt.Sprintf(format, args...)))
}

// Command is a step that runs the words, each quoted as needed.
func Command(words ...string) Step {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return Step(strings.Join(quoted, " "))
}

// Kubectl is a step that runs kubectl in a namespace.
func Kubectl(namespace string, args ...string) Step {
	return Command(append([]string{"kubectl", "-n", namespace}, args...)...)
}

// Reconcile makes Flux look at a HelmRelease now; with force it upgrades even
// if nothing changed. Flux acts on any annotation value it has not seen, and
// forces only when both carry the same one.
func Reconcile(namespace, release string, force bool) []Step {
	annotate := Kubectl(namespace, "annotate", "--overwrite", "helmrelease", release) +
		` "reconcile.fluxcd.io/requestedAt=$now"`
	if force {
		annotate += ` "reconcile.fluxcd.io/forceAt=$now"`
	}
	return []Step{"now=$(date +%s)", annotate}
}

// WithKubectlFlags adds flags to the remedy's kubectl commands, so that they
// reach the cluster that was judged and not the reader's default one.
func (f Finding) WithKubectlFlags(flags []string) Finding {
	kubectl := string(Command(append([]string{"kubectl"}, flags...)...))
	lines := strings.Split(f.Remedy, "\n")
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(line, "kubectl "); ok {
			lines[i] = kubectl + " " + rest
		}
	}
	f.Remedy = strings.Join(lines, "\n")
	return f
}

func quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,@+"
	switch {
	case word != "" && strings.Trim(word, plain) == "":
		return word
	case Printable(word) == word:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var out strings.Builder
	for _, b := range []byte(word) {
		if strings.IndexByte(plain, b) >= 0 {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, `\%03o`, b)
		}
	}
	return "$'" + out.String() + "'"
}
