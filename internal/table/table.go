// Package table is the plain form in which a domain hands things to the page
// and the report, which know no domain.
package table

import (
	"fmt"
	"slices"

	"cozystack-exporter/internal/check"
)

// Table is a list of things with their states.
type Table struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Condition sums the table up. Danger is "warning", "critical" or "unknown" if that is bad news.
	Condition string   `json:"condition,omitempty"`
	Danger    string   `json:"danger,omitempty"`
	Columns   []string `json:"columns"`
	Rows      []Row    `json:"rows"`
	// Harmless is true if its rows with trouble are no faults.
	Harmless bool `json:"-"`
	// Detail is shown beneath it on the page.
	Detail *Table `json:"-"`
}

// Row is one thing.
type Row struct {
	Cells   []string `json:"cells"`
	Trouble bool     `json:"trouble"`
	// Grave is true if that trouble is a critical finding.
	Grave bool `json:"-"`
	// Aliases are other names that the page's filter finds it by.
	Aliases []string `json:"-"`
	// Marked are the columns that show the trouble. None means the first.
	Marked []int `json:"-"`
}

// New returns a table without rows.
func New(id, title string, columns ...string) *Table {
	return &Table{ID: id, Title: title, Columns: columns, Rows: []Row{}}
}

// Add appends a row. Its cells may hold any text from the cluster.
func (t *Table) Add(trouble bool, cells ...string) *Row {
	for i, cell := range cells {
		cells[i] = check.Label(cell)
	}
	t.Rows = append(t.Rows, Row{Cells: cells, Trouble: trouble})
	return &t.Rows[len(t.Rows)-1]
}

// TroubleFirst moves the rows with trouble to the top, and keeps the order otherwise.
func (t *Table) TroubleFirst() *Table {
	var troubled, rest []Row
	for _, row := range t.Rows {
		if row.Trouble {
			troubled = append(troubled, row)
		} else {
			rest = append(rest, row)
		}
	}
	t.Rows = append(append(t.Rows[:0], troubled...), rest...)
	t.Condition = fmt.Sprintf("%d listed, %d with trouble", len(t.Rows), len(troubled))
	if len(troubled) > 0 {
		t.Danger = string(check.Warning)
	}
	if slices.ContainsFunc(troubled, func(row Row) bool { return row.Grave }) {
		t.Danger = string(check.Critical)
	}
	return t
}

// Unchecked says that its rows were read, but that nothing is claimed of them.
func (t *Table) Unchecked() *Table {
	t.Condition = fmt.Sprintf("%d listed, not checked", len(t.Rows))
	t.Danger = "unknown"
	return t
}

// HasTrouble reports whether anything in it is wrong.
func (t *Table) HasTrouble() bool {
	troubled := slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Trouble })
	return t.Danger != "" || (troubled && !t.Harmless) || (t.Detail != nil && t.Detail.HasTrouble())
}
