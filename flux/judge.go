// Package flux names the cause of HelmRelease failures that never heal alone,
// and of those that the next upgrade will bring.
package flux

import (
	"maps"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// Verdict is the judgement of all HelmReleases. A healthy one leaves no trace but in the count.
type Verdict struct {
	Releases int
	Findings []check.Finding
}

// snapshot is everything the judge knows.
type snapshot struct {
	releases      map[kube.Key]helmRelease
	foundationDBs map[kube.Key]foundationDB
	kubernetes    helm.Minor
}

// judge is a pure function of the snapshot.
func judge(s snapshot) Verdict {
	v := Verdict{Releases: len(s.releases)}
	splitImage := map[kube.Key]bool{}
	for _, db := range s.foundationDBs {
		splitImage[db.release] = splitImage[db.release] || !db.unified
	}
	for key, r := range s.releases {
		if r.deleting {
			continue
		}
		v.judgeDependencies(s, key, r)
		v.judgeHazards(key, r, splitImage[key])
		if r.failure.cause != "" {
			cause, remedy := r.explainFailure(key)
			v.add(check.HelmReleaseNeedsAction, key, check.Labels{"cause": r.failure.cause}, "fails, and no retry will help: "+cause, remedy...)
		}
	}
	v.judgeCycles(s)
	v.judgeKubernetes(s.kubernetes)
	check.Sort(v.Findings)
	return v
}

func (v *Verdict) add(name check.Name, key kube.Key, extra check.Labels, cause string, remedy ...check.Step) {
	labels := check.Labels{"release_namespace": key.Namespace, "release": key.Name}
	maps.Copy(labels, extra)
	v.Findings = append(v.Findings, check.New(name, labels, "HelmRelease "+key.String()+" "+cause+".", remedy...))
}

// judgeDependencies goes by the objects: Flux names only the first failing
// dependency, and stays Ready for a while after one is deleted.
func (v *Verdict) judgeDependencies(s snapshot, key kube.Key, r helmRelease) {
	var missing []string
	for _, d := range r.dependsOn {
		if _, exists := s.releases[d.key]; !exists {
			missing = append(missing, d.key.String())
		}
	}
	if len(missing) > 0 {
		v.add(check.HelmReleaseDependencyMissing, key, nil, "cannot be installed or upgraded, as it depends on what does not exist: "+check.List(missing),
			check.Advice("Install what is missing, or remove it from spec.dependsOn:"), check.Kubectl(key.Namespace, "edit", "helmrelease", key.Name))
	}
}
