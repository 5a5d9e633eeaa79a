package finding

// Check names a finding, its alert and its runbook.
type Check string

// The checks. Each has a runbook of its name in docs/runbooks.
const (
	OVNSplitBrain         Check = "OVNSplitBrain"
	OVNQuorumLost         Check = "OVNQuorumLost"
	OVNStorageFailed      Check = "OVNStorageFailed"
	OVNStaleServer        Check = "OVNStaleServer"
	OVNMemberDown         Check = "OVNMemberDown"
	OVNMemberUnreachable  Check = "OVNMemberUnreachable"
	OVNMemberNotInCluster Check = "OVNMemberNotInCluster"
	OVNMemberDisconnected Check = "OVNMemberDisconnected"
	OVNLinkDown           Check = "OVNLinkDown"
	OVNViewsDiverge       Check = "OVNViewsDiverge"
	OVNFollowerLagging    Check = "OVNFollowerLagging"
	OVNLeaderLabelWrong   Check = "OVNLeaderLabelWrong"

	TenantValuesSourceMissing Check = "TenantValuesSourceMissing"
	TenantHashDrift           Check = "TenantHashDrift"

	NodeGroupAtRisk         Check = "NodeGroupAtRisk"
	SeaweedFSDatabaseAtRisk Check = "SeaweedFSDatabaseAtRisk"
	MigrationStuck          Check = "MigrationStuck"
	NodeGroupUnadopted      Check = "NodeGroupUnadopted"
	NodeGroupWillBeSkipped  Check = "NodeGroupWillBeSkipped"
	NodeGroupVersionAhead   Check = "NodeGroupVersionAhead"
	IngressWithoutNodeGroup Check = "IngressWithoutNodeGroup"

	HelmReleaseDeadlock          Check = "HelmReleaseDeadlock"
	HelmReleaseDependencyMissing Check = "HelmReleaseDependencyMissing"
	HelmReleaseNeedsAction       Check = "HelmReleaseNeedsAction"
	UpgradeHazard                Check = "UpgradeHazard"

	AppsAPIBroken            Check = "AppsAPIBroken"
	WorkloadNotOperational   Check = "WorkloadNotOperational"
	CozystackObjectMisplaced Check = "CozystackObjectMisplaced"
	ComponentVersionSkew     Check = "ComponentVersionSkew"
)

// Checks lists every check that can yield a finding, causes before their symptoms.
func Checks() []Check {
	return []Check{
		OVNSplitBrain, OVNQuorumLost, OVNStorageFailed, OVNStaleServer, OVNMemberDown,
		OVNMemberUnreachable, OVNMemberNotInCluster, OVNMemberDisconnected, OVNLinkDown,
		OVNViewsDiverge, OVNFollowerLagging, OVNLeaderLabelWrong,
		TenantValuesSourceMissing, TenantHashDrift,
		NodeGroupAtRisk, SeaweedFSDatabaseAtRisk, MigrationStuck, NodeGroupUnadopted,
		NodeGroupWillBeSkipped, NodeGroupVersionAhead, IngressWithoutNodeGroup,
		HelmReleaseDeadlock, HelmReleaseDependencyMissing, HelmReleaseNeedsAction, UpgradeHazard,
		AppsAPIBroken, WorkloadNotOperational, CozystackObjectMisplaced, ComponentVersionSkew,
	}
}

// Severity is the severity of every finding of the check.
func (c Check) Severity() Severity {
	switch c {
	case OVNSplitBrain, OVNQuorumLost, OVNStorageFailed, NodeGroupAtRisk, SeaweedFSDatabaseAtRisk:
		return Critical
	case UpgradeHazard, ComponentVersionSkew:
		return Informational
	default:
		return Warning
	}
}
