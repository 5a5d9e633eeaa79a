package storage

import (
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

type appKey struct {
	namespace string
	app
}

// addHits gives each volume's finding the applications that mount it, or else the one that its claim belongs to.
// An application is down if none of its pods with volumes is left.
func (j *judgement) addHits() {
	if len(j.stopped) == 0 {
		return
	}
	mounting := map[kube.Key][]app{}
	survives := map[appKey]bool{}
	for pod, u := range j.users {
		unharmed := true
		for _, name := range u.claims {
			claim := kube.Key{Namespace: pod.Namespace, Name: name}
			if stops, troubled := j.stopped[claim]; troubled {
				mounting[claim] = append(mounting[claim], u.app)
				unharmed = unharmed && !stops
			}
		}
		if unharmed {
			survives[appKey{pod.Namespace, u.app}] = true
		}
	}
	for i, f := range j.Findings {
		claim := kube.Key{Namespace: f.Labels["volume_namespace"], Name: f.Labels["volume"]}
		apps := mounting[claim]
		if own := j.claims[claim].app; len(apps) == 0 && own != (app{}) {
			apps = []app{own}
		}
		for _, a := range apps {
			hit := check.Hit{Namespace: claim.Namespace, Kind: a.kind, Name: a.name, State: check.Degraded}
			if j.stopped[claim] && !survives[appKey{claim.Namespace, a}] {
				hit.State = check.Down
			}
			j.Findings[i].Hits = append(j.Findings[i].Hits, hit)
		}
	}
}
