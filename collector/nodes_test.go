package collector

import (
	"context"
	"errors"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
)

// setWithSays has one collector that needs n1 and cannot tell about n3, and another that fails with an error.
func setWithSays(t *testing.T, failure error, accept ...check.Acceptance) *Set {
	say := &domain.Say{
		Nodes: func() []string { return []string{"n1", "n2", "n3"} },
		Without: func(nodes []string) (answer domain.Answer, err error) {
			switch nodes[0] {
			case "n1":
				answer.Findings = []check.Finding{check.Needed("n1", "a/db", check.ForQuorum, "")}
			case "n3":
				err = errors.New("no state")
			}
			return answer, err
		},
	}
	s := setOf(map[string]func(context.Context) (*domain.Verdict, error){
		"says":  func(context.Context) (*domain.Verdict, error) { return &domain.Verdict{Say: say}, nil },
		"other": func(context.Context) (*domain.Verdict, error) { return &domain.Verdict{}, failure },
	})
	for _, r := range s.runners {
		r.hasSay = true
	}
	s.config.Policy.Accept = accept
	s.RunOnce(t.Context())
	return s
}

func TestANodeIsOKToStopOnlyIfAllCanTell(t *testing.T) {
	accept, err := check.ReadAcceptances(strings.NewReader("version: 1\naccept: [{check: NodeNeeded, reason: r}]"))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		set  *Set
		want string
	}{
		"all see":      {setWithSays(t, nil), "n1=0 n2=1 "},
		"one is blind": {setWithSays(t, errors.New("refused")), "n1=0 "},
		"accepted":     {setWithSays(t, nil, accept...), "n1=1 n2=1 "},
	} {
		brief := strings.NewReplacer(`"} `, "=", "\n", " ")
		got := ""
		for line := range strings.Lines(scrape(t, c.set)) {
			if rest, found := strings.CutPrefix(line, `cozystack_node_ok_to_stop{node="`); found {
				got += brief.Replace(rest)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
