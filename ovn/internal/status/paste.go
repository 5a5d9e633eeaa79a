package status

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/text"
)

// maxPasteMiB bounds a saved file; cluster/status prints about 1 KiB.
const maxPasteMiB = 1

// Paste is what saved text says.
type Paste struct {
	Answers []Answer
	// Refusals are the attempts that found a database not running.
	Refusals []Refusal
	// Unusable says of each output that cannot be used why not.
	Unusable []Unusable
}

// Unusable is an output, or a whole file, that cannot be used.
type Unusable struct {
	// Subject names it in a way that stays the same from run to run.
	Subject string
	Err     error
}

func (u Unusable) Error() string { return u.Err.Error() }

// Refusal is one such attempt. Member is empty unless a heading names it.
type Refusal struct {
	Database central.Database
	Member   string
}

// output is the lines of one answer, and the numbers of the first and the last.
type output struct {
	lines       []string
	first, last int
	headings    int
}

// ReadPasted reads text as people save it: among prompts, fences and other
// lines, behind any prefix, and several outputs to a file. It fails if it can use nothing.
func ReadPasted(file io.Reader) (Paste, error) {
	content, err := text.Read(file, maxPasteMiB)
	if err != nil {
		return Paste{}, err
	}
	lines := pastedLines(content)
	paste := Paste{Refusals: refusalsIn(lines)}
	var firstErr error
	for i, o := range splitOutputs(lines) {
		answer, err := parsePasted(o.lines)
		if err == nil {
			paste.Answers = append(paste.Answers, answer)
			continue
		}
		subject := fmt.Sprintf("cluster/status output %d", i+1)
		err = fmt.Errorf("cannot use %s, from line %d to line %d: %w", subject, o.first, o.last, err)
		unusable := Unusable{subject, err}
		if firstErr == nil {
			firstErr = unusable
		}
		if o.headings > 1 { // one alone may be prose
			paste.Unusable = append(paste.Unusable, unusable)
		}
	}
	if len(paste.Answers) == 0 && (firstErr != nil || len(paste.Refusals) == 0) {
		return Paste{}, cmp.Or(firstErr, errors.New("no output of ovn-appctl cluster/status found"))
	}
	return paste, nil
}

type line struct {
	text   string
	number int
}

var (
	quotedPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
	// contentPattern finds where a line of cluster/status begins, whatever stands before it.
	contentPattern = regexp.MustCompile(`\b(?:Name: \w+_|(?:Cluster ID|Server ` +
		`ID|Address|Status|Role|Term|Leader|Election timer|Log|Connections|Disconnections|Servers):|` +
		`Last Election |Entries not yet |Adding server |status: ` +
		`|\w+ \((?:[0-9a-f]{4} at |[0-9a-f]{0,4}$|[0-9a-f]{4}(?: |  ?a| at)$))`)
	refusalPattern = regexp.MustCompile(
		`cannot connect to \S*ovn(nb|sb)_db\.ctl\S* \((?:Connection refused|No such file)`)
	alarmPattern  = regexp.MustCompile(`terminating with signal 14`)
	memberPattern = regexp.MustCompile(`(?:== (?:pod/)?|\bexec (?:-\S+ )*)([a-z0-9][a-z0-9.-]+)`)
)

// pastedLines opens the strings in which Ansible and its like print a command's output.
func pastedLines(content string) (lines []line) {
	for i, raw := range strings.Split(content, "\n") {
		texts := []string{raw}
		if quoted := quotedPattern.FindAllString(raw, -1); slices.ContainsFunc(quoted, contentPattern.MatchString) ||
			strings.Contains(raw, `_db.ctl\"`) {
			texts = nil
			for _, literal := range quoted {
				unquoted := literal[1 : len(literal)-1]
				_ = json.Unmarshal([]byte(`"`+unquoted+`"`), &unquoted) // or it stays as it is
				texts = append(texts, unquoted)
			}
		}
		for _, tidy := range tidyLines(strings.Join(texts, "\n")) {
			lines = append(lines, line{tidy, i + 1})
		}
	}
	return lines
}

// refusalsIn counts a member once, however often it was asked. A timeout does
// not name its database, so it counts only where the text is about one.
func refusalsIn(lines []line) (refusals []Refusal) {
	member := ""
	mentioned := map[central.Database]bool{}
	for _, l := range lines {
		for _, db := range central.Databases() {
			if strings.Contains(l.text, db.Schema()) || strings.Contains(l.text, "ovn"+string(db)+"_db") {
				mentioned[db] = true
			}
		}
	}
	for _, l := range lines {
		var db central.Database
		if groups := refusalPattern.FindStringSubmatch(l.text); groups != nil {
			db = central.Database(groups[1])
		} else if alarmPattern.MatchString(l.text) && len(mentioned) == 1 {
			db = slices.Collect(maps.Keys(mentioned))[0]
		} else if groups := memberPattern.FindStringSubmatch(l.text); groups != nil {
			member = groups[1]
		}
		if r := (Refusal{db, member}); db != "" && (member == "" || !slices.Contains(refusals, r)) {
			refusals = append(refusals, r)
		}
	}
	return refusals
}

var headingPattern = regexp.MustCompile(
	`^(?:(Name): \w+_|(Cluster ID|Server ID|Role|Log|Servers):|(Address): (?:tcp|ssl|unix):)`)

// splitOutputs starts an output wherever a heading comes that cannot continue
// the one before. So an output that lacks its first lines never blends into a neighbour.
func splitOutputs(lines []line) (outputs []*output) {
	headings := []string{"Name", "Cluster ID", "Server ID", "Address", "Role", "Log", "Servers"}
	last := len(headings)
	for _, l := range lines {
		start := contentPattern.FindStringIndex(l.text)
		if start == nil {
			continue
		}
		content := l.text[start[0]:]
		if groups := headingPattern.FindStringSubmatch(content); groups != nil {
			position := slices.Index(headings, groups[1]+groups[2]+groups[3])
			if position <= last {
				outputs = append(outputs, &output{first: l.number})
			}
			last = position
			outputs[len(outputs)-1].headings++
		}
		if n := len(outputs); n > 0 {
			outputs[n-1].lines = append(outputs[n-1].lines, content)
			outputs[n-1].last = l.number
		}
	}
	return outputs
}

func parsePasted(lines []string) (Answer, error) {
	view, err := parseStatus(slices.Concat(lines, impliedHead(lines)))
	if err != nil {
		return Answer{}, err
	}
	if err := checkWhole(view); err != nil {
		return Answer{}, fmt.Errorf("it is cut off: %w", err)
	}
	return Answer{State: StateUp, View: view, Storage: storageStatus(lines)}, nil
}

// UnknownCluster is the cluster ID of an output whose first lines are cut off.
const UnknownCluster = "0000"

// impliedHead gives the first lines of an output, as far as its own row tells them.
// They come after the real ones, and so count only where those are missing.
func impliedHead(lines []string) []string {
	for _, l := range lines {
		if row, err := parseRow(l); err == nil && row.Self {
			head := []string{"Cluster ID: 0000 (" + UnknownCluster + ")", "Server ID: " + row.ID + " (" + row.ID + ")"}
			_, port := splitAddress(row.Address)
			if db, usual := map[string]central.Database{"6643": central.NB, "6644": central.SB}[port]; usual {
				head = append(head, "Name: "+db.Schema())
			}
			return head
		}
	}
	return nil
}

// storageStatus finds the line that get-db-storage-status prints, which
// kubectl ko appends to a status.
func storageStatus(lines []string) string {
	for _, line := range lines {
		if status, ok := strings.CutPrefix(line, "status: "); ok &&
			(status == "ok" || strings.Contains(status, "error")) {
			return status
		}
	}
	return ""
}

// checkWhole looks for signs that the Servers list ends early, which would
// otherwise read as lost members. Saved text has no end marker to prove it whole.
func checkWhole(view *View) error {
	if view.Status != Member && view.Status != Disconnected {
		return nil
	}
	if !slices.ContainsFunc(view.Servers, func(row Row) bool { return row.Self }) {
		return errors.New("the Servers list lacks the member itself")
	}
	dialled := 0
	for _, c := range view.connections {
		if !c.inbound {
			dialled++
		}
	}
	if dialled >= len(view.Servers) {
		return errors.New("the Servers list is shorter than the Connections line says")
	}
	if view.Leads() && slices.ContainsFunc(view.Servers, view.lacksLeaderParts) {
		return errors.New("a line of the Servers list ends early")
	}
	return nil
}

func (v *View) lacksLeaderParts(row Row) bool {
	if row.MatchIndex == nil {
		return true
	}
	return v.timesMessages && !row.Self && *row.MatchIndex > 0 && row.LastMessage == nil
}
