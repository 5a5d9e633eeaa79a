// Package check is the vocabulary that judges and presenters share: the
// catalogue of checks, what one of them found, and the remedy for it.
package check

import (
	"slices"
	"sync"
	"time"
)

// Definition is the one declaration of a check. The rule files and the manual's
// tables are generated from it. Each has a runbook of its name in docs/runbooks.
type Definition struct {
	Name     Name
	Severity Severity
	Summary  string
	// Collector is filled in from the list that holds the definition.
	Collector string
	// Labels are those of its findings and alerts, with spaces between.
	Labels string
	// Root marks the checks that explain stuck releases. They sort by how much they block.
	Root bool
	// Symptom marks a check whose findings can follow from another's. Its alert then leaves the word to that one's.
	Symptom bool

	// The alert fires when Gauge has met Condition for Wait, unless a series of Except matches.
	Gauge, Condition, Except string
	Wait                     time.Duration
	// Help declares Gauge as a mirror: it is 1 for each finding, under the finding's
	// labels. A gauge that says more is declared and filled by its domain instead.
	Help string
	// Shared marks a check that other collectors find too.
	Shared bool
	// Query replaces Gauge for an alert that needs history, or a second
	// observer, and so has no finding. A check with neither has no alert.
	// In Query and Except, REPLICA stands for the labels that tell replicas apart.
	Query string
	// Description and Subject are alert templates, in which <name> stands for a
	// label. Subject is what Alerta tells two alerts of one name apart by.
	Description, Subject string
}

// Exporter stands in for the collector of the checks that belong to none.
const Exporter = "exporter"

// HasAlert reports whether a rule is generated for the check.
func (d Definition) HasAlert() bool { return d.Gauge != "" || d.Query != "" }

// HasFindings reports whether a judge can find it.
func (d Definition) HasFindings() bool { return d.Query == "" }

// Catalogue lists every check, causes before their symptoms.
func Catalogue() []Definition {
	return slices.Concat(
		of("ovn", ovnChecks()), of("network", networkChecks()), of("tenants", tenantsChecks()),
		of("migration", migrationChecks()),
		of("flux", fluxChecks()), of("workloads", workloadsChecks()), of("storage", storageChecks()),
		of("platform", platformChecks()),
		of(Exporter, gateChecks()), of(Exporter, exporterChecks()),
	)
}

func of(collector string, definitions []Definition) []Definition {
	for i := range definitions {
		definitions[i].Collector = collector
	}
	return definitions
}

type entry struct {
	Definition
	position int
}

var index = sync.OnceValue(func() map[Name]entry {
	entries := map[Name]entry{}
	for i, d := range Catalogue() {
		entries[d.Name] = entry{d, i}
	}
	return entries
})

// Lookup finds a check by its name.
func Lookup(name Name) (Definition, bool) {
	e, found := index()[name]
	return e.Definition, found
}

// Alerts reports whether a check's alert rests on a gauge.
func Alerts(gauge string) bool {
	for _, e := range index() {
		if e.Gauge == gauge {
			return true
		}
	}
	return false
}
