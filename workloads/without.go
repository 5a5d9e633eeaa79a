package workloads

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"cozystack-exporter/internal/domain"
)

// say answers whether nodes may go down: for the cluster's etcd, for groups of replicas, for budgets and for VMs.
func (j *judgement) say() *domain.Say {
	if j.lacks != nil {
		return domain.CannotTell(j.lacks, j.nodeNames())
	}
	return &domain.Say{Nodes: j.nodeNames, Without: j.without, Alone: j.alone}
}

func (j *judgement) nodeNames() []string { return slices.Sorted(maps.Keys(j.nodes)) }

func (j *judgement) without(nodes []string) (answer domain.Answer, err error) {
	for _, node := range nodes {
		if j.nodes[node] == nil {
			return answer, fmt.Errorf("no node named %q is known", node)
		}
	}
	q := question{nodes: nodes, world: j.world}
	answer.Findings, err = j.etcd.objections(q)
	if len(q.among(j.etcd.members)) > 0 {
		answer.Notes = []string{"etcd is presumed to have one member on each control-plane node, and no other"}
	}
	for _, a := range j.namespaces {
		a.stakes.answer(q, &answer)
		for _, node := range nodes {
			err = cmp.Or(err, a.stakes.unknown[node])
		}
	}
	return answer, err
}

// alone only gathers what each namespace has worked out when it last changed.
func (j *judgement) alone() domain.Answers {
	answers := domain.Answers{Unknown: map[string]error{}}
	for _, node := range j.etcd.members {
		findings, err := j.etcd.objections(question{[]string{node}, true, j.world})
		answers.Findings = append(answers.Findings, findings...)
		if err != nil {
			answers.Unknown[node] = err
		}
	}
	for _, a := range j.namespaces {
		answers.Findings = append(answers.Findings, a.alone...)
		maps.Copy(answers.Unknown, a.stakes.unknown)
	}
	return answers
}
