package check

import (
	"fmt"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"
)

// resetAnnotation is helm-controller's own, and so not in the package that all of Flux shares.
const resetAnnotation = "reconcile.fluxcd.io/resetAt"

// Step is one line of a remedy. Its constructors keep text from the cluster
// from becoming shell syntax.
type Step string

// Advice is a step for the reader: a shell comment.
func Advice(format string, args ...any) Step {
	return Step("# " + Sentence(fmt.Sprintf(format, args...)))
}

// Command is a step that runs the words, each quoted as needed.
func Command(words ...string) Step {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return Step(strings.Join(quoted, " "))
}

// Kubectl is a step that runs kubectl in a namespace.
func Kubectl(namespace string, args ...string) Step {
	return Command(append([]string{"kubectl", "-n", namespace}, args...)...)
}

// Guarded runs each step only if all before it succeeded, and otherwise prints
// the refusal. That is how a remedy checks, when it is pasted, that it is still
// needed and still safe. The refusal is also what a failed read leads to.
func Guarded(refusal string, steps ...Step) []Step {
	chain := make([]Step, len(steps))
	for i, step := range steps {
		chain[i] = step + " &&"
	}
	chain[len(steps)-1] = steps[len(steps)-1] + " ||"
	return append(chain, Command("echo", refusal))
}

// Reconcile makes Flux look at a HelmRelease now; with force it upgrades even if nothing changed.
func Reconcile(namespace, release string, force bool) []Step {
	if force {
		return request(namespace, release, meta.ReconcileRequestAnnotation, meta.ForceRequestAnnotation)
	}
	return request(namespace, release, meta.ReconcileRequestAnnotation)
}

// Retry makes Flux try a HelmRelease again after it has used up its retries.
func Retry(namespace, release string) []Step {
	return request(namespace, release, meta.ReconcileRequestAnnotation, resetAnnotation)
}

// request gives all annotations one value: Flux acts on a value that it has not seen, and only where they agree.
func request(namespace, release string, annotations ...string) []Step {
	annotate := Kubectl(namespace, "annotate", "--overwrite", "helmrelease", release)
	for _, name := range annotations {
		annotate += Step(` "` + name + `=$now"`)
	}
	return []Step{"now=$(date +%s)", annotate}
}

// WithKubectlFlags adds flags to the remedy's kubectl commands, so that they
// reach the cluster that was judged and not the reader's default one.
func WithKubectlFlags(f Finding, flags []string) Finding {
	if len(flags) == 0 {
		return f
	}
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

// Quote makes a word reach a command unchanged. One too long to be a name or a
// script of ours is cut, and then names nothing.
func Quote(word string) string {
	if len(word) > maxSentence {
		word = Label(word)
	}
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
