package files

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/tenancy"
)

const (
	readyColumn    = `(True|False|Unknown)(?: |$)`
	revisionColumn = `(?:(?:v?\d+\.\S+|\S+[/@:]\S+) )?`
)

var (
	kubectlPattern = regexp.MustCompile(rowStart + ageColumn + `(?:$| ` + readyColumn + `)`)
	// flux get has REVISION and SUSPENDED before READY and MESSAGE. Older versions have them last.
	fluxPattern    = regexp.MustCompile(rowStart + revisionColumn + `(True|False) ` + readyColumn)
	oldFluxPattern = regexp.MustCompile(rowStart + readyColumn)
	oldFluxEnd     = regexp.MustCompile(`(?: v?\d+\.\d+\.\S+)? (True|False)$`)

	// Other kinds of Flux have the same columns, so a table is told by its command, or by helm-controller's words.
	helmWords = regexp.MustCompile(`^(Helm |Running '|dependency '|unable to get '|could not |Could not ` +
		`|Source not ready|Fulfilling |[Rr]elease reconciliation|\w+ retries exhausted|\w+ '\S+' is not ready)`)
	foreignWords = regexp.MustCompile(
		`^(Applied revision|Artifact is ready|stored artifact|kustomize build|kustomization path|[Pp]ulled ')`)
	releaseCommand = regexp.MustCompile(` (hr|helmreleases?)(\.[a-z.]+)?( |$)`)
	foreignCommand = regexp.MustCompile(` get (-\S+ )*(ks|kustomizations?|sources?|images?|alerts?|receivers?)( |$)`)
	resourcePrefix = regexp.MustCompile(`^(?:\S+ )?([a-z]+)[a-z.]*/`)

	// A dependency is named by its own namespace, and a release by the one that it installs into.
	dependencyPattern = regexp.MustCompile(`^(?:dependency|unable to get) '([a-z0-9-]+)/([a-z0-9.-]+)'`)
	targetPattern     = regexp.MustCompile(`^Helm [\w ]*release ([a-z0-9-]+)/([a-z0-9-]+)`)
	chartPattern      = regexp.MustCompile(`^[\w ]+ '([a-z0-9-]+)/([a-z0-9-]+)'`)
	// These rows are not Ready, but tell of no failure of their own.
	passingWords = regexp.MustCompile(`^(dependency '|Helm (rollback|uninstall remediation) .* succeeded)`)
)

type releaseRow struct {
	*line
	namespace, name, age, ready, message string
	suspended                            bool
}

func (t *table) parseRelease(l *line) (releaseRow, bool) {
	if g := l.match(kubectlPattern); g != nil {
		return releaseRow{l, g[0], g[1], g[2], g[3], g[4], false}, true
	}
	if g := l.match(fluxPattern); g != nil {
		return releaseRow{l, g[0], g[1], "", g[3], g[4], g[2] == "True"}, true
	}
	g := l.match(oldFluxPattern)
	if g == nil {
		return releaseRow{}, false
	}
	end := oldFluxEnd.FindStringSubmatch(g[3][max(len(g[3])-startSize, 0):])
	if end == nil {
		return releaseRow{}, false
	}
	return releaseRow{l, g[0], g[1], "", g[2], strings.TrimSuffix(g[3], end[0]), end[1] == "True"}, true
}

// releaseRows takes the rows of a table, if they are of HelmReleases.
func (t *table) releaseRows() (rows []releaseRow) {
	named := false
	for _, l := range t.lines {
		row, isRow := t.parseRelease(l)
		if !isRow {
			continue
		}
		l.taken = row.ready != "" // whatever its kind, its message is not to be searched for anything else
		if resource := resourcePrefix.FindStringSubmatch(l.words); resource == nil || resource[1] == "helmrelease" {
			named = named || resource != nil
			rows = append(rows, row)
		}
	}
	says := func(words *regexp.Regexp) func(releaseRow) bool {
		return func(r releaseRow) bool { return words.MatchString(r.message) }
	}
	first := slices.IndexFunc(rows, says(helmWords))
	switch {
	case len(rows) == 0:
		return nil
	case named || releaseCommand.MatchString(t.command):
	case foreignCommand.MatchString(t.command) || slices.ContainsFunc(rows, says(foreignWords)):
		return nil
	case first < 0 && t.header != "NAME AGE READY STATUS":
		return nil
	}
	// With no state, only its shape tells a row from a line of prose.
	hasNamespace := rows[max(first, 0)].namespace != ""
	return slices.DeleteFunc(rows, func(r releaseRow) bool {
		return r.ready == "" && (r.namespace != "") != hasNamespace
	})
}

func (r *reading) addReleases(t *table, rows []releaseRow) error {
	implied := cmp.Or(t.namespace(), impliedNamespace(rows))
	// A table from which grep has taken the Ready rows lists no namespace whole.
	covers := r.covers && slices.ContainsFunc(rows, func(row releaseRow) bool { return row.ready == "True" })
	for _, row := range rows {
		row.namespace = cmp.Or(row.namespace, implied)
		s := readyRow(row.namespace, row.name, row.spec(), row.ready, row.message)
		if row.age != "" {
			s.age = ageOf(row.age)
		}
		if s.health == failed && passingWords.MatchString(row.message) {
			s.health = unsettled
		}
		if err := r.record(kind{helm.Releases().Group, helm.Releases().Plural}, s, covers); err != nil {
			return err
		}
	}
	return nil
}

// spec is what a row shows of it. A tenant's release that installs outside of all tenants does so in another cluster.
func (r releaseRow) spec() map[string]any {
	spec := map[string]any{}
	if r.suspended {
		spec["suspend"] = true
	}
	target := targetPattern.FindStringSubmatch(r.message)
	if target == nil || r.ready == "True" || r.namespace == unknownNamespace {
		return spec
	}
	spec["targetNamespace"], spec["releaseName"] = target[1], target[2]
	if tenancy.IsTenant(r.namespace) && !tenancy.IsTenant(target[1]) {
		spec["kubeConfig"] = struct{}{}
	}
	return spec
}

// impliedNamespace is the one in which the message of a row without that column mentions such a row.
func impliedNamespace(rows []releaseRow) string {
	names := map[string]bool{}
	for _, r := range rows {
		names[r.name] = true
	}
	for _, pattern := range []*regexp.Regexp{dependencyPattern, targetPattern, chartPattern} {
		for _, r := range rows {
			// A dependency of its own name must be elsewhere.
			mention := pattern.FindStringSubmatch(r.message)
			if mention != nil && names[mention[2]] && (pattern != dependencyPattern || mention[2] != r.name) {
				return mention[1]
			}
		}
	}
	return unknownNamespace
}
