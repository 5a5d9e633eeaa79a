package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/ovn"
)

// maxShown keeps the page light in a cluster where everything is wrong.
const maxShown = 200

//go:embed page.html
var pageSource string

// Page renders the status page.
type Page struct {
	template *template.Template
	links    PageLinks
}

// PageLinks are where the page points to.
type PageLinks struct {
	Metrics string
	// Runbooks is the base of the runbooks' URLs.
	Runbooks string
}

// NewPage returns a renderer of the status page.
func NewPage(links PageLinks) *Page {
	functions := template.FuncMap{
		"title": title, "condition": condition, "memberColumns": memberColumns, "memberCells": memberCells, "matrix": newMatrix,
		"printable": finding.Printable, "upper": strings.ToUpper,
		"lines":     func(text string) []string { return strings.Split(text, "\n") },
		"isComment": func(line string) bool { return strings.HasPrefix(line, "#") },
		"runbook": func(check finding.Check) string {
			return strings.TrimSuffix(links.Runbooks, "/") + "/" + string(check) + ".md"
		},
	}
	return &Page{template: template.Must(template.New("page").Funcs(functions).Parse(pageSource)), links: links}
}

// Write renders a report.
func (p *Page) Write(out io.Writer, r *Report) error {
	shown := r.Findings[:min(len(r.Findings), maxShown)]
	return p.template.Execute(out, map[string]any{
		"Report": r, "Headline": r.headline(), "Names": r.names(), "Links": p.links,
		"Shown": shown, "Hidden": len(r.Findings) - len(shown),
	})
}

// matrix shows who lists whom: a row for each view, a column for each server.
type matrix struct {
	Servers []ovn.Server
	Rows    []matrixRow
}

type matrixRow struct {
	Member string
	Cells  []matrixCell
}

type matrixCell struct {
	Text string
	// Wrong marks a disagreement, a stale entry or a missing link.
	Wrong bool
}

func newMatrix(db ovn.Database) matrix {
	m := matrix{Servers: db.Servers}
	for _, member := range db.Members {
		if member.View == nil {
			continue
		}
		row := matrixRow{Member: member.Name}
		for _, server := range db.Servers {
			row.Cells = append(row.Cells, cell(db, member, server))
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}

func cell(db ovn.Database, member ovn.Member, server ovn.Server) matrixCell {
	view := member.View
	i := slices.IndexFunc(view.Servers, func(row ovn.Row) bool { return row.ID == server.ID && row.Address == server.Address })
	switch {
	case i < 0:
		return matrixCell{"not listed", true}
	case server.Stale:
		return matrixCell{"stale", true}
	case view.Leader == server.ID:
		return matrixCell{"leader", db.Divergence["leader"] > 0 || db.SplitBrain}
	case view.Servers[i].Self:
		return matrixCell{Text: "self"}
	case view.Servers[i].Connected || linked(db, member.Name, server.Member):
		return matrixCell{Text: "linked"}
	default:
		return matrixCell{"no link", true}
	}
}

func linked(db ovn.Database, a, b string) bool {
	return slices.Contains(db.Links, ovn.Link{Member: a, Peer: b, Up: true}) || slices.Contains(db.Links, ovn.Link{Member: b, Peer: a, Up: true})
}
