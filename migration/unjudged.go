package migration

import (
	"fmt"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// judgeUnusable makes a finding of each thing that keeps pools or databases from being judged.
func (j *judgement) judgeUnusable(s *snapshot) {
	stamp := kube.Key{Namespace: helm.SystemNamespace, Name: helm.StampName}
	needed := len(s.deployments)+len(s.databases) > 0 || s.hook != nil
	look := check.Kubectl(stamp.Namespace, "get configmap %s --ignore-not-found -o yaml", stamp.Name)
	const consequence = "so pools and databases that an upgrade would delete cannot be told from safe ones."
	switch {
	case s.stamp != nil && !s.stamp.readable:
		j.Add(check.NotJudged("migration", stamp.String(), reasonUnreadableStamp,
			"The migration stamp is not a number, "+consequence,
			check.Advice("Its key version must be a plain number, such as 57:"), look))
	case s.stamp == nil && needed && !s.stampUnseen:
		j.Add(check.NotJudged("migration", stamp.String(), "missing",
			"The migration stamp is gone, "+consequence,
			check.Advice("WARNING: restore it from a backup before any upgrade. A guess can skip migrations for good."),
			look))
	}
	j.judgeUnservedPools(s)
	j.addUnseen(s)
	for _, g := range j.nodeGroups {
		switch {
		case g.State != stateUnknown:
		case g.Reason == reasonNoStamp && s.stampUnseen:
			j.LeaveOutObjects(1, "")
		case g.Name == "" || g.Cluster == "": // the entry of the release that is to blame
			j.Add(unusableRelease(s, g))
		}
	}
}

// addUnseen names what files lack to tell whether a migration is stuck. A support bundle never has the Job.
func (j *judgement) addUnseen(s *snapshot) {
	switch {
	case s.stamp == nil && s.stampUnseen:
		j.LeaveOut("migrations", "the files do not hold the stamp")
	case s.hook == nil && s.hookUnseen:
		j.LeaveOut("migrations", "the files hold no Jobs of "+helm.SystemNamespace)
	}
}

// judgeUnservedPools tells a Cozystack without Cluster API, which has no clusters, from one that has lost it.
func (j *judgement) judgeUnservedPools(s *snapshot) {
	switch {
	case s.poolsServed:
	case s.partial:
		j.poolsUnseen = true
		j.LeaveOut("pools", "the files hold no MachineDeployments")
	case hasClusters(s.releases):
		j.Add(check.MissingCRD("migration", "machinedeployments.cluster.x-k8s.io",
			"There are tenant clusters, but MachineDeployments are not served, so none of their pools can be judged."))
	}
}

func hasClusters(releases map[kube.Key]helmRelease) bool {
	for _, r := range releases {
		if r.selected && !r.deleting {
			return true
		}
	}
	return false
}

func unusableRelease(s *snapshot, g nodeGroup) check.Finding {
	release := kube.Key{Namespace: g.Namespace, Name: g.Name}
	if g.Name == "" {
		release = s.parentOf(g.Namespace, g.Cluster)
	}
	return check.NotJudged("migration", release.String(), g.Reason,
		fmt.Sprintf("The values of HelmRelease %s are malformed or past a limit, so its pools are not judged.",
			release),
		check.Advice("Correct its spec.values:"), check.Kubectl(release.Namespace, "get helmrelease %s", release.Name))
}
