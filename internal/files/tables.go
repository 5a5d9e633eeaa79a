package files

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// Rows go by their words and not by their columns, which do not survive a chat.
const (
	// A row may begin with a namespace, and its name with the resource.
	rowStart  = `^(?:([a-z0-9][a-z0-9-]*) )?(?:[a-z.]+/)?([a-z0-9][a-z0-9.-]*) `
	ageColumn = `((?:\d+[ydhms])+|<invalid>|<unknown>)`
	// unknownNamespace stands in where a table has no such column, and nothing else tells.
	unknownNamespace = "unknown"
)

var (
	headerPattern  = regexp.MustCompile(`^(NAMESPACE )?NAME( [A-Z][A-Z()-]*)+$`)
	commandPattern = regexp.MustCompile(`(?:^|[$#%❯] ?|> )(?:sudo )?(?:kubectl|k|flux) (?:.* )?get .*`)
	flagPattern    = regexp.MustCompile(` (?:-n ?|--namespace[ =])([a-z0-9][a-z0-9-]*)`)
	agePattern     = regexp.MustCompile(`(\d+)([ydhms])`)
)

// table is the lines under one header, or after one command if a grep has taken the header.
type table struct {
	header, command string
	lines           []*line
}

type line struct {
	raw, words string
	// taken is true once it has been read as a row.
	taken bool
}

// namespace is the one that its command asked for.
func (t *table) namespace() string {
	if groups := flagPattern.FindStringSubmatch(t.command); groups != nil {
		return groups[1]
	}
	return ""
}

func splitTables(content string) []*table {
	const maxCommand = 400
	tables := []*table{{}}
	for raw := range strings.Lines(content) {
		words := strings.Join(strings.Fields(strings.Trim(raw, "> `\n")), " ")
		last := tables[len(tables)-1]
		switch {
		case len(words) > maxCommand:
		case headerPattern.MatchString(words):
			if last.header != "" {
				last = &table{command: last.command}
				tables = append(tables, last)
			}
			last.header = strings.TrimPrefix(words, "NAMESPACE ")
		case commandPattern.MatchString(words) && !statePattern.MatchString(words):
			last = &table{command: words}
			tables = append(tables, last)
		}
		last.lines = append(last.lines, &line{raw: raw, words: words})
	}
	return tables
}

// statePattern tells a row whose message quotes a command from the command itself.
var statePattern = regexp.MustCompile(` (True|False|Unknown) .*(kubectl|k|flux) `)

// readTables reads the tables of kubectl and flux, and returns the lines that are no rows.
func (r *reading) readTables(content string) (rest string, err error) {
	tables := splitTables(content)
	releases := make([][]releaseRow, len(tables))
	var all []releaseRow
	for i, t := range tables {
		releases[i] = t.releaseRows()
		all = append(all, releases[i]...)
	}
	implied := impliedNamespace(all)
	var others strings.Builder
	for i, t := range tables {
		if err := r.addReleases(t, releases[i]); err != nil {
			return "", err
		}
		if err := r.addOtherRows(t, cmp.Or(t.namespace(), implied)); err != nil {
			return "", err
		}
		for _, l := range t.lines {
			if l.taken {
				l.raw = "\n" // so that the other lines keep their numbers
			}
			others.WriteString(l.raw)
		}
	}
	return others.String(), nil
}

// addOtherRows also looks for pods and Packages whose own header a grep has taken.
func (r *reading) addOtherRows(t *table, namespace string) (err error) {
	switch {
	case strings.HasPrefix(t.header, "NAME STATUS ROLES AGE"):
		err = r.addNodes(t.take(nodePattern))
	case strings.HasPrefix(t.header, "NAME STATUS VOLUME"):
		err = r.addClaims(t.take(claimPattern), namespace)
	case t.header == "NAME STATUS AGE":
		err = r.addNamespaces(t.take(namespacePattern))
	case t.header == "NAME VARIANT READY STATUS":
		err = r.addPackages("packages", t.take(packagePattern))
	case t.header == "NAME VARIANTS READY STATUS":
		err = r.addPackages("packagesources", t.take(packagePattern))
	}
	if err != nil {
		return err
	}
	return cmp.Or(r.addPackages("packages", t.take(barePackagePattern)), r.addPods(t.take(podPattern), namespace))
}

// match returns the groups of a pattern, and last what follows it. Only a line's start is searched: a message is long.
func (l *line) match(pattern *regexp.Regexp) []string {
	if l.taken {
		return nil
	}
	groups := pattern.FindStringSubmatch(l.words[:min(len(l.words), startSize)])
	if groups == nil {
		return nil
	}
	return append(groups[1:], l.words[len(groups[0]):])
}

// take returns the matches of the lines that are not rows of something else.
func (t *table) take(pattern *regexp.Regexp) (rows [][]string) {
	for _, l := range t.lines {
		if groups := l.match(pattern); groups != nil {
			l.taken = true
			rows = append(rows, groups)
		}
	}
	return rows
}

func row(namespace, name string, spec, status any) *state {
	o := &kube.Object{Row: true}
	o.Metadata.Namespace = strings.Clone(namespace)
	o.Metadata.Name = strings.Clone(name)
	o.Spec, _ = json.Marshal(spec) // of plain values
	o.Status, _ = json.Marshal(status)
	return &state{Object: o}
}

// readyRow is one with the columns READY and STATUS.
func readyRow(namespace, name string, spec any, status, message string) *state {
	conditions := helm.Conditions{{Type: meta.ReadyCondition, Status: status, Message: message}}
	s := row(namespace, name, spec, map[string]any{"conditions": conditions})
	s.health = healthOf(conditions)
	s.message = strings.Clone(message)
	return s
}

// age is what kubectl's column allows: "3d" is from three days up to four.
type age struct{ least, most time.Duration }

func ageOf(text string) *age {
	const day = 24 * time.Hour
	units := map[string]time.Duration{"y": 365 * day, "d": day, "h": time.Hour, "m": time.Minute, "s": time.Second}
	a := &age{}
	for _, part := range agePattern.FindAllStringSubmatch(text, 2) {
		count, _ := strconv.Atoi(part[1])
		unit := units[part[2]]
		a.least += min(time.Duration(count), 50*units["y"]/unit) * unit
		a.most = a.least + unit
	}
	return a
}
