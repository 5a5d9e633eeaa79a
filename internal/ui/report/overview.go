package report

import (
	"cmp"
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
)

// areaLine is one line under the verdict on the page.
type areaLine struct {
	domain.Area
	collector string
	Words     []string
	// Tone is the severity of its worst finding, or else the state of its collector.
	Tone string
}

// AddAreas takes those of a collector. glance is nil if it has no words for them.
func (r *Report) AddAreas(collector string, areas []domain.Area, glance func() domain.Glance) {
	var words domain.Glance
	if glance != nil {
		words = glance()
	}
	for _, area := range areas {
		r.areas = append(r.areas, areaLine{Area: area, collector: collector, Words: words[area.Title]})
	}
}

func (r *Report) overview() []areaLine {
	lines := slices.Clone(r.areas)
	for i, line := range lines {
		lines[i].Tone = cmp.Or(r.worstIn(line), OK)
		switch c := r.Collectors[line.collector]; {
		case c.State == Failed:
			lines[i].Words, lines[i].Tone = []string{"cannot be seen"}, "unknown"
		case c.State == Absent:
			lines[i].Words, lines[i].Tone = []string{"not installed"}, Absent
		case line.Words == nil:
			lines[i].Words = []string{c.Summary}
		case lines[i].Tone == OK && len(line.Checks) == 0 && c.NotJudged > 0:
			lines[i].Tone = "unknown"
		}
	}
	slices.SortFunc(lines, func(a, b areaLine) int { return a.Place - b.Place })
	return lines
}

func (r *Report) worstIn(line areaLine) string {
	if len(line.Checks) == 0 {
		return r.worstOf(line.collector)
	}
	for _, f := range r.Findings {
		if slices.Contains(line.Checks, f.Check) && f.Severity != check.Informational {
			return string(f.Severity)
		}
	}
	return ""
}

// isIncomplete reports whether the headline speaks of something that only the collectors' rows explain.
func (r *Report) isIncomplete() bool {
	for _, c := range r.Collectors {
		if c.State == Failed || c.NotJudged > 0 || len(c.Unchecked) > 0 {
			return true
		}
	}
	return false
}
