package check

import "slices"

// The answers to whether a node may go down, which several collectors give.
const (
	NodeNeeded         Name = "NodeNeeded"
	DrainBlocked       Name = "DrainBlocked"
	NodeStopInterrupts Name = "NodeStopInterrupts"
	NodeNotSafeToStop  Name = "NodeNotSafeToStop"
)

// The reasons of NodeNeeded.
const (
	ForQuorum     = "quorum"
	ForLastCopy   = "last_copy"
	ForRedundancy = "redundancy"
	Unavailable   = "unavailable"
)

func gateChecks() []Definition {
	return []Definition{
		{
			Name:     NodeNeeded,
			Severity: Critical,
			Labels:   "node subject reason",
			Summary:  "Something would lose its quorum or its last good copy without a node that was asked about.",
			Subject:  "<subject>",
		},
		{
			Name:     DrainBlocked,
			Severity: Warning,
			Labels:   "node subject reason",
			Summary:  "The drain of a node that was asked about would hang.",
			Subject:  "<subject>",
		},
		{
			Name:     NodeStopInterrupts,
			Severity: Informational,
			Labels:   "node subject",
			Summary:  "Something would stop for a while, by its own design, with a node that was asked about.",
			Subject:  "<subject>",
		},
		{
			Name:     NodeNotSafeToStop,
			Severity: Informational,
			Query: `min without (instance, pod, exported_node, pod_template_hash) (
  label_replace(cozystack_node_ok_to_stop, "node", "$1", "exported_node", "(.+)")
) == 0
or max without (REPLICA) (cozystack_exporter_collector_success) == 0
or min without (REPLICA) (cozystack_nodes_without_answer) > 0`,
			Summary: "A node must not be rebooted now, or the exporter cannot tell.",
			Description: "{{ with $labels.node }}{{ . }} is needed." +
				"{{ else }}The exporter cannot tell whether a node may go down.{{ end }}",
			Subject: "nodes/<node><collector>",
		},
	}
}

// IsAnswer reports whether a finding answers the question about a node. Only its own acceptance waives it.
func (f Finding) IsAnswer() bool {
	return slices.Contains([]Name{NodeNeeded, OVNNodeNeeded, DrainBlocked, NodeStopInterrupts}, f.Check)
}

// Needed returns the finding that a node must not go down.
func Needed(node, subject, reason, detail string, steps ...Step) Finding {
	warning := Advice("WARNING: do not drain or reboot %s. Repair what is missing, and ask again.", node)
	return New(NodeNeeded, Labels{"node": node, "subject": subject, "reason": reason}, detail,
		append([]Step{warning}, steps...)...)
}

// Interrupts returns the finding that something would stop with a node.
func Interrupts(node, subject, detail string) Finding {
	return New(NodeStopInterrupts, Labels{"node": node, "subject": subject}, detail,
		Advice("This does not hold the node back. Its owner may want to know beforehand."))
}
