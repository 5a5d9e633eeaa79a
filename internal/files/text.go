package files

import (
	"regexp"
	"strings"

	"cozystack-exporter/internal/text"
)

// reading is the work on one text, which may mix objects, tables and status with other lines.
type reading struct {
	*loader
	file
	number int
	// covers is true if its lists are whole, and so show what does not exist.
	covers bool
	bundle string
	found  int
	twins  twins
	// fault is the first damage that leaves the rest of it usable.
	fault *damage
}

var (
	// statusPattern matches a line that only cluster/status, or its failure, prints.
	statusPattern = regexp.MustCompile(`Name: OVN_|Cluster ID: (\w{4} \(|not yet)|Entries not yet |` +
		`Connections:.*(->|<-)|cannot connect to \S+_db\.ctl`)
	// failedReadPattern leaves out what is merely not there, and a node that an exec cannot reach.
	failedReadPattern = regexp.MustCompile(`(?m)^[\s>]*(Error from server \((Forbidden|Timeout|InternalError|` +
		`ServiceUnavailable|TooManyRequests|Unauthorized|Expired)\)|Error from server: (etcd|rpc|conversion)|` +
		`Unable to connect to the server|The connection to the server |error: You must be logged in|` +
		`error: (unexpected|stream) error when reading|✗ .*(forbidden|refused|timeout|deadline))`)
)

func (l *loader) readText(f file, content string) error {
	l.texts++
	r := &reading{loader: l, file: f, number: l.texts, covers: f.listsAll(), bundle: f.bundle()}
	err := r.readAll(r.withoutCuts(unquoted(content)))
	if r.twins.differ() {
		return errTwoClusters
	}
	// What has failed in a side file hides nothing, unless others of its kind are judged.
	if r.fault != nil && (r.found > 0 || f.isList() || f.named || !f.isSideFile()) {
		l.noteDamage(f, r.fault.reason, r.fault.why)
	}
	switch {
	case r.found > 0:
		l.read++
	case r.fault != nil:
		l.skipped++
	case err == nil:
		return l.explainEmpty(f, content)
	}
	return err
}

func (r *reading) noteFault(reason, why string) {
	r.covers = false
	if r.fault == nil {
		r.fault = &damage{reason: reason, why: why}
	}
}

func (r *reading) readAll(content string) error {
	rest, err := r.readDocuments(content)
	if err != nil {
		return err
	}
	if rest, err = r.readTables(text.PlainSpaces(rest)); err != nil {
		return err
	}
	// Rows are gone by now, so no tenant's message can pass for one of these.
	if failedReadPattern.MatchString(rest) {
		r.noteFault("failed_read", "it holds the error of a read that failed")
	}
	if statusPattern.MatchString(rest) {
		err = r.keepText(&r.statusTexts, rest)
	}
	if err == nil && linstorTablePattern.MatchString(rest) {
		err = r.keepText(&r.linstorTexts, "\n"+rest) // which no JSON begins with
	}
	return err
}

func (r *reading) keepText(texts *[]Text, content string) error {
	r.found++
	*texts = append(*texts, Text{r.name, strings.Clone(content)})
	return r.keep(len(content))
}

// unquoted takes off the mark with which a mail or a chat quotes a paste.
func unquoted(content string) string {
	content = strings.TrimPrefix(content, "> ")
	return strings.ReplaceAll(content, "\n> ", "\n")
}

// cutMark begins a line that the bundle's collector puts where a read was cut short.
const cutMark = "[cozyreport] TRUNCATED"

// withoutCuts drops each mark with the line before it, which can be cut too. In a message or a value it is no mark.
func (r *reading) withoutCuts(content string) string {
	if !strings.Contains(content, cutMark) {
		return content
	}
	var whole strings.Builder
	whole.Grow(len(content))
	held, left := "", len(strings.TrimRight(content, " \n`"))
	for line := range strings.Lines(content) {
		left -= len(line)
		bare := line
		if left <= 0 { // the last line, of a paste that may be indented
			bare = strings.TrimLeft(line, " \t>")
		}
		if strings.HasPrefix(strings.TrimPrefix(bare, "# "), cutMark) {
			r.noteFault("cut_off", "it was cut short when the bundle was collected")
			held = ""
			continue
		}
		whole.WriteString(held)
		held = line
	}
	whole.WriteString(held)
	return whole.String()
}
