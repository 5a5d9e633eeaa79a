package files

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// Rows go by their words and not by their columns, which do not survive a chat.
var (
	headerPattern = regexp.MustCompile(`^(NAMESPACE )?NAME( [A-Z][A-Z()-]*)+$`)
	// A row may begin with a namespace, and its name with the resource.
	rowStart       = `^(?:([a-z0-9][a-z0-9-]*) )?(?:[a-z.]+/)?([a-z0-9][a-z0-9.-]*) `
	ageColumn      = `((?:\d+[ydhms])+|<invalid>|<unknown>)`
	releasePattern = regexp.MustCompile(
		rowStart + ageColumn + `(?: (True|False|Unknown)(?: (.*))?)?$`)
	packagePattern = regexp.MustCompile(
		`^([a-z0-9][a-z0-9.-]*)(?: [a-z0-9][\w,.-]*)?(?: (True|False|Unknown)(?: (.*))?)?$`)

	// Other kinds of Flux have the same columns, so a table is told by helm-controller's words.
	helmWords = regexp.MustCompile(`^(Helm |Running '|dependency '|unable to get '|could not |Could not ` +
		`|Source not ready|Fulfilling |[Rr]elease reconciliation|\w+ retries exhausted|\w+ '\S+' is not ready)`)
	foreignWords   = regexp.MustCompile(`^(Applied revision|Artifact is ready|stored artifact)`)
	mentionPattern = regexp.MustCompile(`(?:release |')([a-z0-9-]+)/([a-z0-9-]+)`)
	agePattern     = regexp.MustCompile(`(\d+)([ydhms])`)
)

// unknownNamespace stands in where a table has no such column, and no message tells.
const unknownNamespace = "unknown"

// table is the lines under one header. namespace is the one that the command above it asked for, if that was pasted
// too.
type table struct {
	header, namespace string
	lines             []string
}

var namespaceFlagPattern = regexp.MustCompile(
	`\b(?:kubectl|k|flux) (?:.* )?(?:-n ?|--namespace[ =])([a-z0-9][a-z0-9-]*)`)

func splitTables(content string) []table {
	tables := []table{{}}
	asked := ""
	for line := range strings.Lines(content) {
		line = strings.Join(strings.Fields(strings.Trim(line, "> `\n")), " ")
		if headerPattern.MatchString(line) {
			tables = append(tables, table{header: strings.TrimPrefix(line, "NAMESPACE "), namespace: asked})
			asked = ""
			continue
		}
		if groups := namespaceFlagPattern.FindStringSubmatch(line); groups != nil && !releasePattern.MatchString(line) {
			asked = groups[1]
		}
		last := &tables[len(tables)-1]
		last.lines = append(last.lines, line)
	}
	return tables
}

// addTables reads kubectl's tables of HelmReleases, Packages, PackageSources and pods, and returns the number of rows.
func (c *Cluster) addTables(content string, covers bool) (rows int) {
	tables := splitTables(content)
	var releases [][]string
	for _, t := range tables {
		releases = append(releases, matching(releasePattern, t.lines)...)
	}
	implied := impliedNamespace(releases)
	for _, t := range tables {
		rows += c.addTable(t, implied, covers)
	}
	return rows
}

// addTable gives pods without a namespace that of the releases in the same text.
func (c *Cluster) addTable(t table, implied string, covers bool) (rows int) {
	switch {
	case strings.HasPrefix(t.header, "NAME READY STATUS RESTARTS"):
		rows = c.addPods(podRows(t.lines), cmp.Or(t.namespace, implied), covers)
	case strings.HasPrefix(t.header, "NAME STATUS ROLES AGE"):
		rows = c.addNodes(matching(nodePattern, t.lines))
	case strings.HasPrefix(t.header, "NAME STATUS VOLUME"):
		c.addClaims(matching(claimPattern, t.lines), cmp.Or(t.namespace, implied))
	case t.header == "NAME STATUS AGE":
		c.addNamespaces(matching(namespacePattern, t.lines))
	case t.header == "NAME VARIANT READY STATUS":
		return c.addPackages("packages", matching(packagePattern, t.lines), covers)
	case t.header == "NAME VARIANTS READY STATUS":
		return c.addPackages("packagesources", matching(packagePattern, t.lines), covers)
	}
	// After any header may come rows whose own header a grep has taken.
	return rows + c.addReleases(t, covers)
}

func matching(pattern *regexp.Regexp, lines []string) (rows [][]string) {
	for _, line := range lines {
		if groups := pattern.FindStringSubmatch(line); groups != nil {
			rows = append(rows, groups[1:])
		}
	}
	return rows
}

func row(namespace, name string, status any) saved {
	o := &kube.Object{Row: true}
	o.Metadata.Namespace = namespace
	o.Metadata.Name = name
	o.Status, _ = json.Marshal(status) // of strings
	return saved{Object: o}
}

func readyStatus(ready, message string) map[string]helm.Conditions {
	return map[string]helm.Conditions{"conditions": {{Type: meta.ReadyCondition, Status: ready, Message: message}}}
}

// addReleases takes rows of namespace, name, age, READY and STATUS.
func (c *Cluster) addReleases(t table, covers bool) (added int) {
	rows := matching(releasePattern, t.lines)
	underHeader := t.header == "NAME AGE READY STATUS"
	says := func(words *regexp.Regexp) func([]string) bool {
		return func(r []string) bool { return words.MatchString(r[4]) }
	}
	first := slices.IndexFunc(rows, says(helmWords))
	if slices.ContainsFunc(rows, says(foreignWords)) || (first < 0 && !underHeader) {
		return 0
	}
	implied := cmp.Or(t.namespace, impliedNamespace(rows))
	// A table from which grep has taken the Ready rows lists no namespace whole.
	covers = covers && slices.ContainsFunc(rows, func(r []string) bool { return r[3] == "True" })
	for _, r := range rows {
		// With no state, only its shape tells a row from a line of prose.
		if r[3] == "" && (r[0] == "") != (rows[max(first, 0)][0] == "") {
			continue
		}
		o := row(cmp.Or(r[0], implied), r[1], readyStatus(r[3], r[4]))
		o.age = new(ageOf(r[2]))
		c.add(kind{helm.Releases().Group, helm.Releases().Plural}, o, covers)
		added++
	}
	return added
}

// impliedNamespace is the one in which some message mentions one of the rows.
func impliedNamespace(rows [][]string) string {
	names := map[string]bool{}
	for _, r := range rows {
		names[r[1]] = true
	}
	for _, r := range rows {
		if groups := mentionPattern.FindStringSubmatch(r[4]); groups != nil && names[groups[2]] {
			return groups[1]
		}
	}
	return unknownNamespace
}

func ageOf(text string) (age time.Duration) {
	units := map[string]time.Duration{
		"y": 365 * 24 * time.Hour,
		"d": 24 * time.Hour,
		"h": time.Hour,
		"m": time.Minute,
		"s": time.Second,
	}
	for _, part := range agePattern.FindAllStringSubmatch(text, 2) {
		count, _ := strconv.Atoi(part[1])
		age += min(time.Duration(count), 50*units["y"]/units[part[2]]) * units[part[2]]
	}
	return age
}

// addPackages takes rows of name, READY and STATUS. With no state, a row cannot be told from a word of prose.
func (c *Cluster) addPackages(plural string, rows [][]string, covers bool) (added int) {
	for _, r := range rows {
		if r[1] != "" {
			c.add(kind{"cozystack.io", plural}, row("", r[0], readyStatus(r[1], r[2])), covers)
			added++
		}
	}
	return added
}
