package storage

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"cozystack-exporter/internal/check"
)

// row is the cells of one line of the client's tables, by the names of their columns. Those differ by version.
type row map[string]string

// cellsOf is nil for a line that is no row. The borders are ASCII in a file, and dotted on a terminal.
func cellsOf(line string) []string {
	line = strings.Trim(strings.ReplaceAll(line, "┊", "|"), "> \t\n`")
	if !strings.HasPrefix(line, "|") || strings.HasPrefix(line, "|=") || strings.HasPrefix(line, "|-") {
		return nil
	}
	cells := strings.Split(line[1:], "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells[:len(cells)-1] // what follows the last border is no cell
}

// nounOfHeader is empty for a row, and "other" for the header of a table that is not judged.
func nounOfHeader(cells []string) string {
	has := func(columns ...string) bool {
		return !slices.ContainsFunc(columns, func(column string) bool { return !slices.Contains(cells, column) })
	}
	switch {
	case has("ResourceName", "Node", "State"):
		return nounResource
	case has("Node", "NodeType", "State"):
		return nounNode
	case has("StoragePool", "Node", "Driver", "FreeCapacity"):
		return nounPool
	case has("Node") || has("ResourceName") || has("ResourceGroup"):
		return "other"
	default:
		return ""
	}
}

// readTables takes the tables of `linstor node list`, `resource list` and `storage-pool list` from any text.
func (l *lists) readTables(text string) error {
	var header []string
	noun := ""
	for line := range strings.Lines(text) {
		cells := cellsOf(line)
		switch own := nounOfHeader(cells); {
		case cells == nil:
		case own != "":
			header, noun = cells, own
			l.has[noun] = true
		case noun == "" || noun == "other":
		case len(cells) != len(header):
			return errors.New("a row of a table of LINSTOR is cut off, or wrapped")
		default:
			l.addRow(noun, rowOf(header, cells))
		}
	}
	return nil
}

func rowOf(header, cells []string) row {
	r := row{}
	for i, column := range header {
		r[column] = cells[i]
	}
	return r
}

func (l *lists) addRow(noun string, r row) {
	node := check.Label(r["Node"])
	switch {
	case node == "": // the further lines of a cell
	case noun == nounNode && r["NodeType"] != "CONTROLLER" && r["State"] != "DELETING":
		l.satellites[node] = satellite{statusOfCell(r["State"])}
	case noun == nounPool && r["Driver"] != "DISKLESS":
		l.pools[poolKey{node, check.Label(r["StoragePool"])}] = pool{
			thin:    strings.HasSuffix(r["Driver"], "_THIN"),
			failing: r["State"] == "Error",
			free:    bytesOf(r["FreeCapacity"]),
			total:   bytesOf(r["TotalCapacity"]),
		}
	case noun == nounResource:
		l.tabular = true
		l.addReplica(check.Label(r["ResourceName"]), replicaOfRow(node, r))
	}
}

var reasonPattern = regexp.MustCompile(`^OFFLINE\(([A-Z _]+)\)`)

func statusOfCell(state string) string {
	if groups := reasonPattern.FindStringSubmatch(state); groups != nil {
		return word(strings.ReplaceAll(groups[1], " ", "_"))
	}
	first, _, _ := strings.Cut(strings.ToUpper(state), " ")
	if first == "EVACUATE" { // which the client shows in place of Online
		return "ONLINE"
	}
	return word(first)
}

var sizePattern = regexp.MustCompile(`^(\d{1,9}(?:\.\d{1,9})?) ([KMGTP]i)B$`)

func bytesOf(size string) float64 {
	groups := sizePattern.FindStringSubmatch(size)
	if groups == nil {
		return 0
	}
	quantity := resource.MustParse(groups[1] + groups[2])
	return quantity.AsApproximateFloat64()
}

var linksPattern = regexp.MustCompile(`(\w+)\(([^)]*)\)`)

func replicaOfRow(node string, cells row) *replica {
	r := &replica{node: node, inUse: cells["Usage"] == "InUse", replicated: true}
	r.created, _ = time.Parse(time.DateTime, cells["CreatedOn"])
	for part := range strings.SplitSeq(cells["State"], ",") {
		r.readState(strings.TrimSpace(part))
	}
	if layers, has := cells["Layers"]; has {
		r.replicated = strings.Contains(layers, "DRBD")
	}
	if !r.reports() || cells["Conns"] == "" {
		return r
	}
	r.otherLinks = connected
	for _, groups := range linksPattern.FindAllStringSubmatch(cells["Conns"], -1) {
		for peer := range strings.SplitSeq(groups[2], ",") {
			r.links = append(r.links, link{peer: check.Label(strings.TrimSpace(peer)), state: word(groups[1])})
		}
	}
	return r
}

// readState takes one part of the column State. A failed disk without SkipDisk looks like a client there.
func (r *replica) readState(part string) {
	switch first, _, _ := strings.Cut(part, "("); strings.TrimSpace(first) {
	case "", "Unknown", "Resizing":
	case "Created":
		r.replicated = false
	case "DELETING":
		r.flags = append(r.flags, "DELETE")
	case "INACTIVE":
		r.flags = append(r.flags, "INACTIVE")
	case "Evacuating":
		r.flags = append(r.flags, "EVACUATE")
	case "SkipDisk":
		r.skipDisk = true
		r.flags = slices.DeleteFunc(r.flags, func(flag string) bool { return flag == "DISKLESS" })
	case diskless, "TieBreaker":
		r.state = diskless
		r.flags = append(r.flags, "DISKLESS")
	case "SyncTarget", inconsistent:
		r.state = inconsistent
		r.syncs = true // as far as a table shows
	default:
		r.state = word(part)
	}
}
