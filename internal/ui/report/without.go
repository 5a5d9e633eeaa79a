package report

import (
	"slices"

	"cozystack-exporter/internal/check"
)

// Without is the question whether some nodes may go down together, with its answer.
type Without struct {
	Nodes []string `json:"nodes"`
	// Answer is "yes", "no" or "unknown". It follows the exit status.
	Answer string `json:"answer"`
}

func (r *Report) settleAnswer() {
	if r.Without == nil {
		return
	}
	switch r.ExitStatus() {
	case 0:
		r.Without.Answer = "yes"
	case ExitUnknown:
		r.Without.Answer = "unknown"
	default:
		r.Without.Answer = "no"
	}
}

// answerLines give the answer, and then its reasons with the three kinds apart.
func (r *Report) answerLines() (answer string, reasons []string) {
	nodes := check.List(r.Without.Nodes)
	answer = map[string]string{
		"yes":     "YES: " + nodes + " may go down.",
		"no":      "NO: " + nodes + " may not go down now.",
		"unknown": "NO: it cannot be told whether " + nodes + " may go down.",
	}[r.Without.Answer]
	add := func(lead string, fits func(check.Finding) bool, name func(check.Finding) string) {
		var names []string
		for _, f := range r.Findings {
			if fits(f) {
				names = append(names, name(f))
			}
		}
		slices.Sort(names)
		if len(names) > 0 {
			reasons = append(reasons, lead+check.List(slices.Compact(names))+".")
		}
	}
	is := func(name check.Name) func(check.Finding) bool {
		return func(f check.Finding) bool { return f.Check == name }
	}
	withReason := func(f check.Finding) string { return f.Subject() + " (" + f.Labels["reason"] + ")" }
	add("Unsafe for OVN: ", is(check.OVNNodeNeeded), func(f check.Finding) string { return f.Labels["db"] })
	add("Unsafe for: ", is(check.NodeNeeded), withReason)
	add("The drain would hang on: ", is(check.DrainBlocked), withReason)
	add("Would be interrupted: ", is(check.NodeStopInterrupts), check.Finding.Subject)
	add("The cluster is in trouble already: ",
		func(f check.Finding) bool { return !f.IsAnswer() && !r.isFolded(f) && r.Counts(f) },
		func(f check.Finding) string { return string(f.Check) })
	if r.Without.Answer == "unknown" {
		reasons = append(reasons, r.FirstError()+".")
	}
	return answer, reasons
}
