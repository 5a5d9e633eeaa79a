package files

import (
	"regexp"
	"slices"
)

var (
	// With no state, a row cannot be told from a word of prose.
	packagePattern = regexp.MustCompile(`^(?:[a-z.]+/)?([a-z0-9][a-z0-9.-]*)(?: [a-z0-9][\w,.-]*)? ` +
		readyColumn + `()`)
	// Without its header, a row is told by the operator's words.
	barePackagePattern = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*)(?: [a-z0-9][\w.-]*)? ` + readyColumn +
		`(One or more dependencies|PackageSource \S+ not found|Variant \S+ not found|Component \S+ has|` +
		`Failed to (?:build DependsOn|create HelmRelease)|reconciliation succeeded, generated)`)
)

// addPackages takes rows of name, READY and the two parts of STATUS.
func (r *reading) addPackages(plural string, rows [][]string) error {
	covers := r.covers && slices.ContainsFunc(rows, func(row []string) bool { return row[1] == "True" })
	for _, row := range rows {
		if err := r.record(kind{"cozystack.io", plural}, readyRow("", row[0], nil, row[1], row[2]+row[3]),
			covers); err != nil {
			return err
		}
	}
	return nil
}
