package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/table"
)

const (
	lineWidth = 100
	// Of a group, the first few findings are printed whole, and some more by their labels.
	wholeInGroup, namedInGroup = 5, 15
)

type textWriter struct {
	strings.Builder
	colour bool
	// unfolded gives each symptom its detail, as the report for one tenant has few.
	unfolded bool
}

// WriteText writes the report for a person. The verdict comes last, where a
// terminal leaves it in view.
func (r *Report) WriteText(out io.Writer, colour bool) error {
	w := &textWriter{colour: colour, unfolded: r.Tenant != ""}
	w.answer(r)
	for _, db := range r.Databases {
		w.table(db)
	}
	for _, g := range r.groups() {
		w.group(g)
	}
	w.accepted(r)
	w.applications(r)
	if r.Files != "" {
		w.wrap("", r.Files)
	}
	for _, s := range r.collectorRows() {
		w.collector(s)
	}
	w.printf("\n%s\n", w.paint(r.Status, r.Headline))
	_, err := io.WriteString(out, w.String())
	return err
}

func (w *textWriter) printf(format string, args ...any) { fmt.Fprintf(&w.Builder, format, args...) }

func (w *textWriter) paint(style, text string) string {
	code := map[string]string{
		"critical":      "1;31",
		Failed:          "1;31",
		"warning":       "1;33",
		"unknown":       "1;35",
		"informational": "36",
		OK:              "32",
		"heading":       "1",
		"command":       "1",
		"danger":        "1;31",
	}[style]
	if !w.colour || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (w *textWriter) answer(r *Report) {
	if r.Without == nil {
		return
	}
	answer, reasons := r.answerLines()
	style := map[string]string{"yes": OK, "no": "critical", "unknown": "unknown"}[r.Without.Answer]
	w.WriteString(w.paint(style, answer) + "\n")
	for _, reason := range reasons {
		w.wrap("  ", reason)
	}
	w.WriteString("\n")
}

func (w *textWriter) table(t *table.Table) {
	w.printf("%s: %s\n", w.paint("heading", t.Title), w.paint(t.Danger, t.Condition))
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	rows := "  " + strings.Join(t.Columns, "\t") + "\n"
	for _, row := range t.Rows {
		rows += "  " + strings.Join(row.Cells, "\t") + "\n"
	}
	_, _ = io.WriteString(aligned, rows+"\n") // into memory
	_ = aligned.Flush()
}

func (w *textWriter) group(g *group) {
	whole := min(len(g.Entries), wholeInGroup)
	for _, f := range g.Entries[:whole] {
		w.finding(f)
	}
	rest := g.Entries[whole:]
	if len(rest) == 0 {
		return
	}
	more := fmt.Sprintf("%d more", len(rest))
	if g.Cause != "" {
		more += ", for " + g.Cause
	}
	w.heading(g.Severity, g.Check, more)
	for _, f := range rest[:min(len(rest), namedInGroup)] {
		w.printf("  %s\n", f.Labels)
	}
	w.WriteString("  --output=json has them all, each with its remedy.\n\n")
}

func (w *textWriter) heading(severity check.Severity, name check.Name, subject string) {
	line := fmt.Sprintf("%s %s  %s", w.paint(string(severity), strings.ToUpper(string(severity))),
		w.paint("heading", string(name)), subject)
	w.WriteString(strings.TrimSpace(line) + "\n")
}

func (w *textWriter) accepted(r *Report) {
	for _, a := range r.Accepted {
		w.heading("accepted", a.Check, a.Labels.String())
		reason := "Reason: " + a.Reason
		if a.Until != "" {
			reason += "; until " + a.Until
		}
		w.wrap("  ", reason)
	}
	for _, note := range r.AcceptNotes {
		w.printf("--accept: %s\n", note)
	}
	if len(r.Accepted)+len(r.AcceptNotes) > 0 {
		w.WriteString("\n")
	}
}

func (w *textWriter) finding(e *entry) {
	w.heading(e.Severity, e.Check, e.Labels.String())
	w.wrap("  ", e.Detail)
	if e.CausedBy != nil {
		w.wrap("  ", "It follows from "+e.CausedBy.Identity()+".")
	}
	if e.Message != "" {
		w.wrap("  ", "Flux says: "+e.Message)
	}
	for _, line := range slices.Concat(e.HitLines(), e.Chain) {
		w.wrap("  | ", line)
	}
	w.symptoms(e)
	for _, step := range e.Steps {
		w.step(step)
	}
	w.WriteString("\n")
}

func (w *textWriter) symptoms(e *entry) {
	if len(e.Symptoms) == 0 {
		return
	}
	if !w.unfolded || len(e.Symptoms) > namedInGroup {
		w.wrap("  | ", "Symptoms: "+strings.Join(e.symptomLines(), "; ")+".")
		return
	}
	for _, f := range e.Symptoms {
		w.wrap("  | ", string(f.Check)+": "+f.Detail)
	}
}

func (w *textWriter) applications(r *Report) {
	if r.Tenant == "" {
		return
	}
	w.table(r.applicationTable())
}

// step sets commands off from prose, and never wraps them.
func (w *textWriter) step(step check.Step) {
	for _, line := range wrapped("  ", step.Advice) {
		w.printf("  %s\n", w.paint(weightOf(step), line))
	}
	for line := range strings.Lines(step.Command) {
		w.printf("      %s\n", w.paint(weightOf(step), strings.TrimSuffix(line, "\n")))
	}
}

func (w *textWriter) wrap(margin, text string) {
	for _, line := range wrapped(margin, text) {
		w.WriteString(margin + line + "\n")
	}
}

func wrapped(margin, text string) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last < 0 || len(margin)+len(lines[last])+len(" ")+len(word) > lineWidth {
			lines = append(lines, word)
		} else {
			lines[last] += " " + word
		}
	}
	return lines
}

func (w *textWriter) collector(s collectorRow) {
	w.printf("%-10s %s %s\n", s.Names, w.paint(s.Word, fmt.Sprintf("%-8s", s.Word)), cmp.Or(s.Error, s.Summary))
	for _, note := range s.Notes {
		w.wrap(strings.Repeat(" ", 20), note)
	}
}
