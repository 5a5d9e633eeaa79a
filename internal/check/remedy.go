package check

import (
	"fmt"
	"slices"
	"strings"
)

// Step is one part of a remedy: advice for the reader, or a command that runs
// alike in bash and in zsh. Its constructors keep text from the cluster from
// becoming shell syntax.
type Step struct {
	Advice  string `json:"advice,omitempty"`
	Command string `json:"command,omitempty"`

	// marked is Command with kubectlMark for each kubectl that is meant for the judged cluster.
	marked   string
	optional bool
}

// kubectlMark cannot come from the cluster, since Quote spells out what is not printable.
const kubectlMark = "\x00"

// Advice is a step for the reader. It never holds a command.
func Advice(format string, args ...any) Step {
	return Step{Advice: Sentence(fmt.Sprintf(format, args...))}
}

// Command is shell text of ours. In place of each %s comes a string as one
// quoted word, a list of strings as so many words, or another command as it is.
func Command(format string, args ...any) Step {
	const foreign = "kubectl --kubeconfig=" // which names a cluster of its own
	format = strings.NewReplacer(foreign, foreign, "kubectl ", kubectlMark+" ").Replace(format)
	filled := make([]any, len(args))
	for i, arg := range args {
		filled[i] = shellText(arg)
	}
	return Step{marked: fmt.Sprintf(format, filled...)}.with("kubectl")
}

func shellText(arg any) string {
	switch arg := arg.(type) {
	case Step:
		return arg.marked
	case []string:
		words := make([]string, len(arg))
		for i, word := range arg {
			words[i] = shellText(word)
		}
		return strings.Join(words, " ")
	}
	word := fmt.Sprint(arg)
	if strings.HasPrefix(word, "-") {
		return "invalid-name" // no object has such a name, and a program would take it for a flag
	}
	return Quote(word)
}

func (s Step) with(kubectl string) Step {
	s.Command = strings.ReplaceAll(s.marked, kubectlMark, kubectl)
	return s
}

// Kubectl is a Command that runs kubectl in a namespace.
func Kubectl(namespace, format string, args ...any) Step {
	return Command("kubectl -n %s "+format, append([]any{namespace}, args...)...)
}

// All runs each command only if those before it succeeded.
func All(commands ...Step) Step {
	return Command(strings.Repeat("%s &&\n", len(commands)-1)+"%s", anys(commands)...)
}

func anys(steps []Step) []any {
	args := make([]any, len(steps))
	for i, step := range steps {
		args[i] = step
	}
	return args
}

// Guarded is All, and prints the refusal if one fails. That is how a remedy checks,
// when it is pasted, that it is still needed and still safe. A failed read refuses too.
func Guarded(refusal string, commands ...Step) Step {
	return Command("%s ||\necho %s", All(commands...), refusal)
}

// Prints succeeds if a command prints a line that is exactly the text.
func Prints(command Step, text string) Step { return Command("%s | grep -qxF %s", command, text) }

// Field succeeds if a JSONPath template gives exactly the text for an object.
// A failed read prints nothing, so the text must not be empty.
func Field(namespace, object, template, text string) Step {
	return Prints(Kubectl(namespace, "get %s -o %s", object, "jsonpath="+template), text)
}

// Optional marks a command that a person must choose to run. In the remedy as
// one script, which a program may run whole, it is a comment.
func Optional(command Step) Step {
	command.optional = true
	return command
}

// Steps is advice, followed by other steps.
func Steps(advice string, rest ...Step) []Step { return append([]Step{Advice("%s", advice)}, rest...) }

// scriptOf is the steps as one script for bash.
func scriptOf(steps []Step) string {
	parts := make([]string, len(steps))
	for i, step := range steps {
		switch {
		case step.Advice != "":
			parts[i] = "# " + step.Advice
		case step.optional:
			parts[i] = "# " + strings.ReplaceAll(step.Command, "\n", " ")
		default:
			parts[i] = step.Command
		}
	}
	return strings.Join(parts, "\n")
}

// WithKubectlFlags adds flags to the remedy's kubectl commands, so that they
// reach the cluster that was judged and not the reader's default one.
func WithKubectlFlags(f Finding, flags []string) Finding {
	if len(flags) == 0 {
		return f
	}
	kubectl := "kubectl " + QuoteAll(flags)
	f.Steps = slices.Clone(f.Steps)
	for i, step := range f.Steps {
		f.Steps[i] = step.with(kubectl)
	}
	f.Remedy = scriptOf(f.Steps)
	return f
}

// WithoutNamespace takes a namespace that only stands in for an unknown one out of a remedy's commands.
// They then use the reader's default, as did the command whose table had no such column.
func WithoutNamespace(f Finding, standIn string) Finding {
	if standIn == "" {
		return f
	}
	f.Steps = slices.Clone(f.Steps)
	for i, step := range f.Steps {
		f.Steps[i].Command = strings.ReplaceAll(step.Command, " -n "+standIn+" ", " ")
	}
	f.Remedy = scriptOf(f.Steps)
	return f
}
