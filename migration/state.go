package migration

import (
	"regexp"
	"slices"

	"cozystack-exporter/internal/kube"
)

const (
	stateDeleting      = "deleting"
	stateNameCollision = "name_collision"
	stateProvisioning  = "provisioning"
	stateAbsent        = "absent"
	stateAtRisk        = "at_risk"
	stateAdopted       = "adopted"
	statePartial       = "partial"
	stateWillSkip      = "will_skip"
	statePending       = "pending"
	stateOrphaned      = "orphaned"
	stateSkipped       = "skipped"
	stateUnknown       = "unknown"

	reasonNotObject      = "nodegroups_not_object"
	reasonInvalidName    = "invalid_name"
	reasonNameTooLong    = "name_too_long"
	reasonGroupNotObject = "group_not_object"
	reasonNonScalarField = "non_scalar_field"
	reasonUndeclared     = "undeclared"
	reasonForeignOwner   = "foreign_owner"

	reasonMalformed       = "malformed"
	reasonTooLarge        = "too_large"
	reasonTooManyPools    = "too_many_node_groups"
	reasonNoStamp         = "no_stamp"
	reasonUnreadableStamp = "unreadable_stamp"

	// maxReleaseName is Helm's limit.
	maxReleaseName = 53
	// md0DeclaredFrom is the stamp from which every md0 is written out; before, the chart added it.
	md0DeclaredFrom = 48
)

// labelPattern is an RFC 1123 label of any length: too long is a reason of its own.
var labelPattern = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`)

// rules are the facts that all pools are judged by.
type rules struct {
	*snapshot
	// done is true once the adoption has run.
	done   bool
	claims map[kube.Key]int
}

// state applies the rules in order; the first that matches wins.
func (r rules) state(p *pool) (state, reason string) {
	switch {
	case p.deleting():
		return stateDeleting, ""
	case r.collision(p) != "":
		return stateNameCollision, ""
	case p.deployment == nil && p.child != nil:
		return stateProvisioning, ""
	case p.deployment == nil:
		return stateAbsent, p.declaredSkipReason()
	case p.handedOverUnprotected():
		return stateAtRisk, ""
	case p.child != nil && len(p.notHandedOver()) == 0:
		return stateAdopted, ""
	case r.stamp == nil:
		return stateUnknown, reasonNoStamp
	case !r.stamp.readable:
		return stateUnknown, reasonUnreadableStamp
	case r.done && len(p.unprotected()) > 0:
		return stateAtRisk, ""
	case p.child != nil:
		return statePartial, ""
	case !r.done:
		return r.stateBeforeAdoption(p)
	case p.deployment.owner == p.childName:
		return stateOrphaned, ""
	default:
		return stateSkipped, r.skipReason(p)
	}
}

// stateBeforeAdoption is what the migration will do with a pool.
func (r rules) stateBeforeAdoption(p *pool) (state, reason string) {
	if problem := p.cluster.values().problem; problem != "" {
		return stateUnknown, problem
	}
	if reason := r.skipReason(p); reason != "" && !p.cluster.parent.computePlane {
		return stateWillSkip, reason
	}
	return statePending, ""
}

func (p *pool) deleting() bool {
	return p.cluster.parent.deleting || (p.child != nil && p.child.deleting) ||
		(p.deployment != nil && p.deployment.deleting)
}

// collision says what else lays claim to the pool's names.
func (r rules) collision(p *pool) string {
	occupant, held := r.releases[p.childKey()]
	unreadable := occupant.child != nil && occupant.child.problem != ""
	other, exists := r.deployments[kube.Key{
		Namespace: p.cluster.key.Namespace,
		Name:      p.cluster.key.Name + "-" + p.name,
	}]
	switch {
	case held && p.child == nil && p.deployment != nil && unreadable:
		return "HelmRelease " + p.childName + " holds its name, but has no usable values.cluster"
	case held && p.child == nil && p.deployment != nil:
		return "HelmRelease " + p.childName + ", the name that its own release needs, belongs to something else"
	case p.child != nil && p.deployment == nil && exists:
		return "its HelmRelease " + p.childName + " points at the workers of " + other.parent
	case !r.done && r.claims[p.childKey()] > 1:
		return "a pool of another cluster also leads to the release name " + p.childName
	default:
		return ""
	}
}

// handedOverUnprotected is a handover without keep, before the child's first
// install: the parent's next upgrade prunes the pool, and nothing stops it.
func (p *pool) handedOverUnprotected() bool {
	md := p.deployment
	return md.owner == p.childName && !md.kept && md.appliedBy == p.cluster.key.Name
}

func (p *pool) notHandedOver() []object {
	return slices.DeleteFunc(slices.Clone(p.objects), func(o object) bool { return o.owner == p.childName })
}

func (p *pool) unprotected() []object {
	return slices.DeleteFunc(p.notHandedOver(), func(o object) bool { return o.kept })
}

// workersAtRisk reports whether, in the state at_risk, Helm could prune the workers themselves.
func (p *pool) workersAtRisk() bool {
	md := p.deployment
	return p.handedOverUnprotected() || (md.owner != "" && md.owner != p.childName && !md.kept)
}

// declaredSkipReason applies the migration's own tests, in its order.
func (p *pool) declaredSkipReason() string {
	switch {
	case !labelPattern.MatchString(p.childName):
		return reasonInvalidName
	case len(p.childName) > maxReleaseName:
		return reasonNameTooLong
	default:
		return p.cluster.values().groups[p.name]
	}
}

func (r rules) skipReason(p *pool) string {
	values := p.cluster.values()
	owner := p.deployment.owner
	_, declared := values.groups[p.name]
	declared = declared || (p.name == implicitPool && r.stamp.version < md0DeclaredFrom)
	switch {
	case values.problem != "":
		return ""
	case values.notObject:
		return reasonNotObject
	case !declared || !p.cluster.parent.selected ||
		p.objects[0].name != "machinedeployment/"+p.cluster.key.Name+"-"+p.name:
		return reasonUndeclared
	case p.declaredSkipReason() != "":
		return p.declaredSkipReason()
	case owner != "" && owner != p.cluster.key.Name && owner != p.childName:
		return reasonForeignOwner
	default:
		return ""
	}
}
