package cause

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
)

// finding is about the thing of its own name, and hits the application of that name.
func finding(name string, severity check.Severity, needs ...string) check.Finding {
	f := check.Finding{Check: check.Name(name), Severity: severity, About: []check.Thing{check.Node(name)}}
	f.Hits = []check.Hit{{Name: name, State: check.Down}}
	for _, need := range needs {
		f.Needs = append(f.Needs, check.Node(need))
	}
	return f
}

func brief(findings []check.Finding) string {
	var words []string
	for _, f := range findings {
		if f.CausedBy != nil {
			words = append(words, fmt.Sprint(f.Check, "<", f.CausedBy.Check))
		} else {
			words = append(words, fmt.Sprint(f.Check, ":", len(f.Hits)))
		}
	}
	return strings.Join(words, " ")
}

func TestLinks(t *testing.T) {
	const critical, warning = check.Critical, check.Warning
	for want, findings := range map[string][]check.Finding{
		"a:3 b<a c<a": {finding("a", critical), finding("b", warning, "a"), finding("c", warning, "b")},
		"a:2 b:2 c<a": {finding("a", critical), finding("b", warning), finding("c", warning, "b", "a")},
		"a:1 b:1":     {finding("a", critical, "b"), finding("b", warning)},
		"a:2 b<a":     {finding("a", critical), finding("b", critical, "a")},
		"a:1 info:1":  {finding("a", warning, "info", "a", "nothing"), finding("info", check.Informational)},
		"a<b b:2":     {finding("a", warning, "b"), finding("b", warning, "a")},
	} {
		Link(findings)
		if got := brief(findings); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEverySymptomEndsAtARootThatIsAsGraveAndHasItsHits(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		findings := make([]check.Finding, 8)
		for i := range findings {
			findings[i] = finding(fmt.Sprint(i), check.Severities()[i/3],
				fmt.Sprint(random.IntN(16)), fmt.Sprint(random.IntN(16)))
		}
		Link(findings)
		for _, f := range findings {
			if f.CausedBy == nil {
				continue
			}
			root := findings[f.CausedBy.Check[0]-'0']
			milder := slices.Index(check.Severities(), root.Severity) > slices.Index(check.Severities(), f.Severity)
			if root.CausedBy != nil || milder || !slices.Contains(root.Hits, f.Hits[0]) {
				t.Fatalf("seed %d: %s", seed, brief(findings))
			}
		}
	}
}
