package migration

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	databaseName     = "seaweedfs-db"
	oldDatabaseOwner = "-system"
	newDatabaseOwner = "-db"
	// databaseHandedOverAt is the stamp from which the old owner's chart no longer renders the database.
	databaseHandedOverAt = 44
)

// database says whether Helm could prune a SeaweedFS filer database.
type database struct {
	Namespace string
	AtRisk    bool
}

func (j *judgement) judgeDatabases(s *snapshot) {
	for _, key := range slices.SortedFunc(maps.Keys(s.databases), kube.Key.Compare) {
		db := s.databases[key]
		pruner := s.prunerOf(key.Namespace, db)
		handoverIsDue := j.stamp == nil || *j.stamp < databaseHandedOverAt
		// The handover of v1.5.0 to v1.5.3 knows only this name, and nothing says which upgrade comes next.
		if handoverIsDue && db.owner == "seaweedfs"+oldDatabaseOwner {
			pruner = ""
		}
		j.databases = append(j.databases, database{Namespace: key.Namespace, AtRisk: pruner != ""})
		if pruner != "" {
			j.Add(databaseAtRisk(key, pruner))
		}
	}
}

func databaseAtRisk(key kube.Key, pruner string) check.Finding {
	database := "clusters.postgresql.cnpg.io/" + key.Name
	return check.New(check.SeaweedFSDatabaseAtRisk, check.Labels{"release_namespace": key.Namespace},
		fmt.Sprintf("The filer database %s is not marked keep, and the next upgrade of the release %.80s "+
			"can delete it, with the index of every stored object.", key, pruner),
		check.Advice("Keep Helm from pruning it, and then take a backup:"),
		helm.Keep(key.Namespace, database, database))
}

// prunerOf returns the release whose stored manifest may still hold an unprotected database.
func (s *snapshot) prunerOf(namespace string, db ownership) string {
	if db.kept || db.deleting {
		return ""
	}
	if strings.HasSuffix(db.owner, oldDatabaseOwner) {
		return db.owner
	}
	instance, handedOver := strings.CutSuffix(db.owner, newDatabaseOwner)
	old := kube.Key{Namespace: namespace, Name: instance + oldDatabaseOwner}
	if handedOver &&
		s.releases[old].timeline.predates(s.releases[kube.Key{Namespace: namespace, Name: db.owner}].timeline) {
		return old.Name
	}
	return ""
}

// timeline is when a release came to be, and was deployed. A zero time is never, or not known.
type timeline struct {
	appeared, firstDeployed time.Time
	// lastReleased is the time of the deployed revision, if the last attempt succeeded.
	lastReleased  time.Time
	upgradeFailed bool
}

func timelineOf(o *kube.Object) *timeline {
	status, _ := kube.Decode[helm.Status](o.Status)
	released := status.Condition("Released")
	ready := status.Condition(meta.ReadyCondition)
	t := &timeline{
		appeared: o.Created(),
		upgradeFailed: ready.Status != "True" &&
			(released.Reason == "UpgradeFailed" || ready.Reason == "UpgradeFailed"),
	}
	for _, r := range status.History {
		t.firstDeployed = kube.Time(r.FirstDeployed) // which every revision repeats
		if deployed := kube.Time(r.LastDeployed); r.Status == "deployed" && released.Status == "True" &&
			deployed.After(t.lastReleased) {
			t.lastReleased = deployed
		}
	}
	// An object that was restored from a backup is younger than its release.
	if !t.firstDeployed.IsZero() && (t.appeared.IsZero() || t.firstDeployed.Before(t.appeared)) {
		t.appeared = t.firstDeployed
	}
	return t
}

// predates reports whether what Helm has stored for the old owner is from before
// the new one appeared, and so still holds the database. Being Ready or waiting
// says nothing either way. Without the times, a failing upgrade is the only sign.
func (t *timeline) predates(successor *timeline) bool {
	switch {
	case t == nil:
		return false
	case t.firstDeployed.IsZero() || successor == nil || successor.appeared.IsZero():
		return t.upgradeFailed
	default:
		return t.firstDeployed.Before(successor.appeared) && t.lastReleased.Before(successor.appeared)
	}
}
