package migration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

const (
	databaseName     = "seaweedfs-db"
	oldDatabaseOwner = "-system"
	newDatabaseOwner = "-db"
	// databaseHandedOverAt is the stamp from which the old owner's chart no longer renders the database.
	databaseHandedOverAt = 44
)

// Database says whether Helm could prune a SeaweedFS filer database.
type Database struct {
	Namespace string
	AtRisk    bool
}

func (v *Verdict) judgeDatabases(s *snapshot) {
	for _, key := range slices.SortedFunc(maps.Keys(s.databases), kube.Key.Compare) {
		db := s.databases[key]
		pruner := s.prunerOf(key.Namespace, db)
		if pruner != "" && (v.Stamp == nil || *v.Stamp < databaseHandedOverAt) && pruner == db.owner {
			v.notePendingDatabase(key, db)
			pruner = ""
		}
		v.Databases = append(v.Databases, Database{Namespace: key.Namespace, AtRisk: pruner != ""})
		v.add(check.New(check.SeaweedFSDatabaseAtRisk, check.Labels{"release_namespace": key.Namespace},
			fmt.Sprintf("The filer database %s is not marked keep, and the next upgrade of the release %.80s deletes it, with the index of every stored object.", key, pruner),
			check.Kubectl(key.Namespace, "annotate", "--overwrite", "clusters.postgresql.cnpg.io", key.Name, keepAnnotation),
		), pruner != "")
	}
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
	if old := instance + oldDatabaseOwner; handedOver && s.releases[kube.Key{Namespace: namespace, Name: old}].upgradeFailing {
		return old
	}
	return ""
}

// notePendingDatabase warns of the first version of the handover, which knew only the default name.
func (v *Verdict) notePendingDatabase(key kube.Key, db ownership) {
	if db.owner != "seaweedfs"+oldDatabaseOwner {
		v.Notes = append(v.Notes, fmt.Sprintf("%s belongs to an instance not named seaweedfs: upgrade to v1.5.4 or later, never to v1.5.0-v1.5.3", key))
	}
}
