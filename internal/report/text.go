package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/ovn"
)

const lineWidth = 100

type textWriter struct {
	strings.Builder
	colour bool
}

// WriteText writes the report for a person. The verdict comes last, where a
// terminal leaves it in view.
func (r *Report) WriteText(out io.Writer, colour bool) error {
	w := &textWriter{colour: colour}
	for _, db := range r.OVN {
		w.database(db)
	}
	for _, f := range r.Findings {
		w.finding(f)
	}
	for _, name := range r.names() {
		w.collector(name, r.Collectors[name])
	}
	w.printf("\n%s: %s\n", w.paint(r.Status, strings.ToUpper(r.Status)), r.headline())
	_, err := io.WriteString(out, w.String())
	return err
}

func (w *textWriter) printf(format string, args ...any) { fmt.Fprintf(&w.Builder, format, args...) }

func (w *textWriter) paint(style, text string) string {
	code := map[string]string{
		"critical": "1;31", Failed: "1;31", "warning": "1;33", "unknown": "1;35", "informational": "36", OK: "32", "heading": "1", "comment": "2",
	}[style]
	if !w.colour || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (w *textWriter) database(db ovn.Database) {
	w.printf("%s: %s\n", w.paint("heading", title(db)), condition(db))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	rows := "  " + strings.Join(memberColumns(), "\t") + "\n"
	for _, m := range db.Members {
		rows += "  " + strings.Join(memberCells(m), "\t") + "\n"
	}
	_, _ = io.WriteString(table, rows+"\n") // into memory
	_ = table.Flush()
}

func (w *textWriter) finding(f finding.Finding) {
	severity := w.paint(string(f.Severity), strings.ToUpper(string(f.Severity)))
	w.printf("%s %s  %s\n", severity, w.paint("heading", string(f.Check)), finding.Printable(f.Labels.String()))
	w.wrap(f.Detail)
	for line := range strings.SplitSeq(f.Remedy, "\n") {
		if strings.HasPrefix(line, "#") {
			line = w.paint("comment", line)
		}
		w.printf("    %s\n", line)
	}
	w.WriteString("\n")
}

func (w *textWriter) wrap(text string) {
	line := " "
	for word := range strings.FieldsSeq(text) {
		if len(line) > 1 && len(line)+len(word) >= lineWidth {
			w.WriteString(line + "\n")
			line = " "
		}
		line += " " + word
	}
	w.WriteString(line + "\n")
}

func (w *textWriter) collector(name string, c Collector) {
	w.printf("%-10s %s %s\n", name, w.paint(c.State, fmt.Sprintf("%-7s", c.State)), cmp.Or(c.Error, c.Summary))
	for _, note := range c.Notes {
		w.printf("%-18s %s\n", "", note)
	}
}
