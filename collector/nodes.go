package collector

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/table"
	"cozystack-exporter/internal/ui/report"
)

var (
	okToStopMetric = sharedMetrics.Gauge("cozystack_node_ok_to_stop", "node",
		"0 if the node alone has a NodeNeeded or an OVNNodeNeeded that is not accepted, else 1. "+
			"It is left out where the exporter cannot tell.")
	unansweredMetric = sharedMetrics.Gauge("cozystack_nodes_without_answer", "",
		"Nodes for which cozystack_node_ok_to_stop is left out.")
)

// nodeAnswer is whether one node alone may go down.
type nodeAnswer struct {
	needed, blocked []string
	// unknown says why it cannot be told.
	unknown string
}

// eachNode asks about every node that any collector knows.
func (s *Set) eachNode(p picture) map[string]*nodeAnswer {
	answers := map[string]*nodeAnswer{}
	blind := ""
	var findings []check.Finding
	for _, last := range p.rounds {
		if last.state() == report.Failed && last.hasSay {
			blind = "the " + last.collector + " collector cannot see"
		}
		if last.Say == nil {
			continue
		}
		for _, node := range last.nodes() {
			if answers[node] == nil {
				answers[node] = &nodeAnswer{}
			}
		}
		findings = append(findings, last.alone().Findings...)
	}
	for node, answer := range answers {
		answer.unknown = blind
		for _, last := range p.rounds {
			if err := last.alone().Unknown[node]; err != nil {
				answer.unknown = err.Error()
			}
		}
	}
	open, _, _ := check.Accept(s.config.Policy.Accept, findings, time.Now())
	for _, f := range open {
		answers[f.Labels["node"]].add(f)
	}
	return answers
}

func (a *nodeAnswer) add(f check.Finding) {
	switch {
	case a == nil:
	case f.Check == check.OVNNodeNeeded:
		a.needed = append(a.needed, "OVN "+f.Labels["db"])
	case f.Check == check.NodeNeeded:
		a.needed = append(a.needed, f.Subject())
	default:
		a.blocked = append(a.blocked, f.Subject())
	}
}

func sampleNodes(s metric.Samples, answers map[string]*nodeAnswer) {
	unanswered := 0
	for node, answer := range answers {
		if len(answer.needed) == 0 && answer.unknown != "" {
			unanswered++
		} else {
			s.Flag(okToStopMetric, len(answer.needed) == 0, node)
		}
	}
	if len(answers) > 0 {
		s.Add(unansweredMetric, float64(unanswered))
	}
}

func nodeTable(answers map[string]*nodeAnswer) *table.Table {
	t := table.New("may-go-down", "May a node go down?", "NODE", "ANSWER")
	held := 0
	for _, node := range slices.Sorted(maps.Keys(answers)) {
		words, mayGo := answers[node].words()
		if !mayGo {
			held++
		}
		t.Add(!mayGo, node, words)
	}
	t.TroubleFirst()
	t.Condition = fmt.Sprintf("%d of %s may, each alone", len(answers)-held, check.Count(len(answers), "node"))
	t.Danger, t.Harmless = "", true // a node that is needed is no fault
	return t
}

func (a *nodeAnswer) words() (words string, mayGo bool) {
	const named = 3
	switch {
	case len(a.needed) > 0:
		return "no: needed by " + check.ListSome(a.needed, named), false
	case a.unknown != "":
		return "cannot tell: " + a.unknown, false
	case len(a.blocked) > 0:
		return "the drain would hang on " + check.ListSome(a.blocked, named), false
	default:
		return "yes", true
	}
}

// ask puts the question of --without-node to each collector that has a say. What cannot be told is never yes.
func (s *Set) ask(p picture, result *report.Report) {
	nodes := s.config.WithoutNodes
	result.Without = &report.Without{Nodes: nodes}
	result.Findings = slices.Clone(result.Findings)
	asked := false
	for _, last := range p.rounds {
		if last.Say == nil {
			continue
		}
		asked = true
		answer, err := last.Say.Without(nodes)
		if err != nil {
			result.CannotTell = append(result.CannotTell, check.Sentence(last.collector+" cannot tell: "+err.Error()))
		}
		for _, f := range answer.Findings {
			result.Findings = append(result.Findings, check.WithKubectlFlags(f, s.config.KubectlFlags))
		}
		c := result.Collectors[last.collector]
		c.AddPending(answer.Pending)
		c.Notes = append(c.Notes, answer.Notes...)
		result.Collectors[last.collector] = c
	}
	if !asked {
		result.CannotTell = append(result.CannotTell, "no collector that knows about nodes has anything to go by")
	}
	check.Sort(result.Findings)
	// Two groups of one application give the same answer.
	result.Findings = slices.CompactFunc(result.Findings, func(a, b check.Finding) bool {
		return a.IsAnswer() && a.Identity() == b.Identity()
	})
}
