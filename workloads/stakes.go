package workloads

import (
	"errors"
	"fmt"
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
)

// stakes are what a namespace has to lose if nodes go down. Each is judged with all of them gone at once.
type stakes struct {
	namespace string
	quorums   []quorum
	budgets   []budgetStake
	instances []instanceStake
	switching []switchover
	// unknown says by the node why the files cannot tell.
	unknown map[string]error
}

// question is about some nodes. With blockingOnly, it leaves out what would merely be interrupted.
type question struct {
	nodes        []string
	blockingOnly bool
	world
}

func (q question) asks(node string) bool { return slices.Contains(q.nodes, node) }

// among lists the nodes that are asked about and hold one of some things.
func (q question) among(holding []string) (nodes []string) {
	for _, node := range q.nodes {
		if slices.Contains(holding, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (a *assessor) findStakes() *stakes {
	s := &stakes{namespace: a.name}
	if a.namespace.terminating() {
		return s
	}
	s.quorums = a.quorums()
	s.budgets = a.budgetStakes()
	s.instances = a.instanceStakes()
	s.switching = a.switchovers()
	if a.partial {
		s.unknown = a.lacksFiles()
	}
	return s
}

// lacksFiles names the kinds that the pods on a node point to, and that the files do not hold.
func (a *assessor) lacksFiles() map[string]error {
	unknown := map[string]error{}
	for _, p := range a.pods.sorted() {
		switch {
		case p.row:
			unknown[p.node] = fmt.Errorf("pod %s/%s is only the row of a table", a.name, p.name)
		case p.owner.kind == kindInstance && a.instances[p.owner.name] == nil:
			unknown[p.node] = fmt.Errorf("the files lack the VirtualMachineInstance of pod %s/%s", a.name, p.name)
		case appOf(p.labels) != (app{}) && !a.holdsMonitors:
			unknown[p.node] = fmt.Errorf("the files lack the WorkloadMonitors of pod %s/%s", a.name, p.name)
		}
	}
	for _, i := range a.instances {
		if i.strategy == "" && !a.knowsKubeVirt {
			unknown[i.node] = errors.New("the files lack the KubeVirt object, which says whether VMs migrate")
		}
	}
	return unknown
}

func (s *stakes) answer(q question, answer *domain.Answer) {
	for _, group := range s.quorums {
		answer.Findings = append(answer.Findings, group.objections(q)...)
	}
	for _, b := range s.budgets {
		answer.Findings = append(answer.Findings, b.objections(q)...)
	}
	for _, i := range s.instances {
		if f, stands := i.objection(q); stands {
			answer.Findings = append(answer.Findings, f)
		}
		if i.migrating && (q.asks(i.node) || q.asks(i.target)) {
			answer.Pending = append(answer.Pending, domain.Work{Kind: "VM migration", Subject: i.key})
		}
	}
	for _, database := range s.switching {
		if len(q.among(database.nodes)) > 0 {
			answer.Pending = append(answer.Pending, domain.Work{Kind: "switchover", Subject: database.key})
		}
	}
}

// alone is what stands against each node by itself. It asks each stake only about its own nodes.
func (s *stakes) alone(w world) (findings []check.Finding) {
	each := func(nodes []string, objections func(question) []check.Finding) {
		for i, node := range nodes {
			if !slices.Contains(nodes[:i], node) {
				findings = append(findings, objections(question{nodes[i : i+1], true, w})...)
			}
		}
	}
	for _, group := range s.quorums {
		each(group.healthy, group.objections)
	}
	for _, b := range s.budgets {
		each(b.nodes(), b.objections)
	}
	for _, i := range s.instances {
		if f, stands := i.objection(question{[]string{i.node}, true, w}); stands {
			findings = append(findings, f)
		}
	}
	return findings
}

func blocked(node string, subject kube.Key, reason, detail string, steps ...check.Step) check.Finding {
	return check.New(check.DrainBlocked, check.Labels{"node": node, "subject": subject.String(), "reason": reason},
		detail, steps...)
}
