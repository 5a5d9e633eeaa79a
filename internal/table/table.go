// Package table is the plain form in which a domain hands things to the page
// and the report, which know no domain.
package table

import (
	"fmt"

	"cozystack-exporter/internal/check"
)

// Table is a list of things with their states.
type Table struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Condition sums the table up. Danger is "warning" or "critical" if that is bad news.
	Condition string   `json:"condition,omitempty"`
	Danger    string   `json:"danger,omitempty"`
	Columns   []string `json:"columns"`
	Rows      []Row    `json:"rows"`
	// Detail is shown beneath it on the page.
	Detail *Table `json:"-"`
}

// Row is one thing.
type Row struct {
	Cells   []string `json:"cells"`
	Trouble bool     `json:"trouble"`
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
	return t
}
