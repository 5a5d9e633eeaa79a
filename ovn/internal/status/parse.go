package status

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cozystack-exporter/internal/central"
)

// The values of View.Status.
const (
	Member       = "member"
	Joining      = "joining"
	Leaving      = "leaving"
	Left         = "left"
	Failed       = "failed"
	Disconnected = "disconnected"
)

// MaxServers bounds the work, and the series, that one answer can cause.
const MaxServers = 64

var (
	idPattern       = regexp.MustCompile(`^([0-9a-f]{4}) \(([0-9a-f-]{0,36})[^()]*\)`)
	addressPattern  = regexp.MustCompile(`^((?:tcp|ssl|unix):.+)`)
	rolePattern     = regexp.MustCompile(`^(leader|follower|candidate|<error>)`)
	wordPattern     = regexp.MustCompile(`^(\S+)`)
	numberPattern   = regexp.MustCompile(`^(\d+)(?: |$)`)
	logPattern      = regexp.MustCompile(`^\[(\d+), (\d+)\]`)
	electionPattern = regexp.MustCompile(`^Last Election started \d+ ms ago, reason: (\w+)`)
)

// connection is an entry of the Connections line.
type connection struct {
	nickname    string
	inbound, up bool
}

// parser reads the "Name: value" lines of one answer and keeps the first error.
// It goes by names and not positions, so lines that it does not know do no harm.
type parser struct {
	fields map[string]string
	err    error
}

// parseStatus reads one cluster/status answer, given as tidy lines.
func parseStatus(lines []string) (*View, error) {
	p := &parser{fields: map[string]string{}}
	view := &View{Servers: []Row{}} // which the JSON shows as a list, even if empty
	for _, line := range lines {
		p.readLine(view, line)
	}
	p.readIdentity(view)
	p.readState(view)
	p.readLog(view)
	view.connections = parseConnections(p.field("Connections"))
	p.field("Servers")
	if p.err != nil {
		return nil, p.err
	}
	view.resolveNicknames()
	return view, nil
}

// tidyLines splits text into lines, without indentation, quoting or repeated spaces.
func tidyLines(text string) []string {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range lines {
		lines[i] = strings.Trim(strings.Join(strings.Fields(line), " "), "\ufeff>` ")
	}
	return lines
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) readLine(view *View, line string) {
	_, inServers := p.fields["Servers"]
	if adding, ok := strings.CutPrefix(line, "Adding server "); ok {
		view.Adding = p.appendRow(view.Adding, adding)
	} else if inServers && rowStartPattern.MatchString(line) {
		view.Servers = p.appendRow(view.Servers, line)
	} else if election := electionPattern.FindStringSubmatch(line); election != nil {
		view.ElectionReason = election[1]
	} else if name, value, ok := strings.Cut(line, ":"); ok {
		if _, seen := p.fields[name]; !seen { // what follows an output can have lines of the same names
			p.fields[name] = strings.TrimSpace(value)
		}
	}
}

func (p *parser) appendRow(rows []Row, line string) []Row {
	row, err := parseRow(line)
	if err == nil && len(rows) == MaxServers {
		err = errors.New("it lists more than the limit of " + strconv.Itoa(MaxServers) + " servers")
	}
	if err != nil {
		p.fail("%w", err)
		return rows
	}
	return append(rows, row)
}

func (p *parser) field(name string) string {
	value, ok := p.fields[name]
	if !ok {
		p.fail("it is cut off or incomplete: there is no %q line", name+":")
	}
	return value
}

// match returns the groups of a pattern in a field; on failure they are empty.
func (p *parser) match(name string, pattern *regexp.Regexp) []string {
	groups := pattern.FindStringSubmatch(p.field(name))
	if groups == nil {
		p.fail("its %q line is garbled or cut off", name+":")
		return make([]string, pattern.NumSubexp())
	}
	return groups[1:]
}

func (p *parser) toNumber(name, digits string) uint64 {
	number, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		p.fail("its %q line is garbled or cut off", name+":")
	}
	return number
}

func (p *parser) number(name string) uint64 { return p.toNumber(name, p.match(name, numberPattern)[0]) }

func (p *parser) readIdentity(view *View) {
	name := p.field("Name")
	if i := slices.IndexFunc(central.Databases(), func(d central.Database) bool { return d.Schema() == name }); i >= 0 {
		view.Database = central.Databases()[i]
	} else {
		p.fail("it is about %.40q, not OVN_Northbound or OVN_Southbound", name)
	}
	if p.field("Cluster ID") != "not yet known" {
		view.ClusterID = p.id("Cluster ID")
	}
	view.UUID = p.id("Server ID")
	view.ServerID = shortID(view.UUID)
	view.Address = p.match("Address", addressPattern)[0]
}

// id returns as much of a UUID as is there: people shorten or mask them.
func (p *parser) id(name string) string {
	groups := p.match(name, idPattern)
	if strings.HasPrefix(groups[1], groups[0]) {
		return groups[1]
	}
	return groups[0]
}

func shortID(uuid string) string { return uuid[:min(4, len(uuid))] }

func (p *parser) readState(view *View) {
	view.Status = statusOf(p.field("Status"))
	view.Role = p.match("Role", rolePattern)[0]
	view.Term = p.number("Term")
	view.Leader = p.match("Leader", wordPattern)[0]
	view.ElectionTimer = time.Second // fixed before OVS 2.12, which added the line
	if _, ok := p.fields["Election timer"]; ok {
		view.ElectionTimer = milliseconds(p.number("Election timer"))
	}
	if _, ok := p.fields["Last Election won"]; ok {
		view.SinceElected = new(milliseconds(p.number("Last Election won")))
	}
	_, view.timesMessages = p.fields["Disconnections"]
}

func statusOf(text string) string {
	if text == "cluster member" {
		return Member
	}
	for _, status := range []string{Joining, Leaving, Left, Failed, Disconnected} {
		if strings.HasPrefix(text, status) {
			return status
		}
	}
	return "other"
}

// readLog reads the half-open range of the log: its end is the next index to write.
func (p *parser) readLog(view *View) {
	bounds := p.match("Log", logPattern)
	start := p.toNumber("Log", bounds[0])
	end := p.toNumber("Log", bounds[1])
	view.LogEntries = Difference(end, start)
	view.LastIndex = Difference(end, 1)
	view.CommitIndex = Difference(view.LastIndex, p.number("Entries not yet committed"))
}

// Difference is a less b, and 0 where that would be negative.
func Difference(a, b uint64) uint64 { return a - min(a, b) }

func milliseconds(n uint64) time.Duration {
	const century = 100 * 365 * 24 * 3600 * 1000
	return time.Duration(min(n, century)) * time.Millisecond
}

func parseConnections(text string) []connection {
	var connections []connection
	for word := range strings.FieldsSeq(text) {
		bare := strings.Trim(word, "()")
		if inbound := strings.HasPrefix(bare, "<-"); inbound || strings.HasPrefix(bare, "->") {
			connections = append(connections, connection{nickname: bare[2:], inbound: inbound, up: bare == word})
		}
	}
	return connections
}

// resolveNicknames turns the leader's nickname into its ID; the two differ for unix sockets.
func (v *View) resolveNicknames() {
	switch v.Leader {
	case "self":
		v.Leader = v.ServerID
	case "unknown":
		v.Leader = ""
	}
	for i, row := range v.Servers {
		if row.nickname == v.Leader {
			v.Leader = row.ID
		}
		v.Servers[i].Connected = slices.ContainsFunc(v.connections, func(c connection) bool {
			return c.up && c.nickname == row.nickname
		})
	}
}
