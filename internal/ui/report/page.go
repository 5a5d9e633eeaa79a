package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/table"
)

// These keep the page light in a cluster where everything is wrong, or that is very large.
const (
	maxInGroup = 25
	maxRows    = 3000
	// maxOpen is the size up to which a group, or a table with trouble, starts unfolded.
	maxOpen = 5
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// ContentSecurityPolicy lets a page run its own style and script, and fetch itself.
func ContentSecurityPolicy() string {
	hash := func(source string) string {
		sum := sha256.Sum256([]byte(source))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; style-src " + hash(style) + "; script-src " + hash(script) +
		"; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
}

// Page renders the status page and the runbooks.
type Page struct {
	template *template.Template
	links    PageLinks
}

// PageLinks are where the page points to.
type PageLinks struct {
	Metrics string
	// Runbooks is the base of the runbooks' URLs, if they are not the exporter's own.
	Runbooks string
}

// NewPage returns a renderer of the pages.
func NewPage(links PageLinks) *Page {
	functions := template.FuncMap{
		"style":    func() template.CSS { return template.CSS(style) },
		"script":   func() template.JS { return template.JS(script) },
		"count":    check.Count,
		"upper":    strings.ToUpper,
		"weightOf": weightOf,
		"runbook":  links.runbookOf,
		"summary":  func(name check.Name) string { d, _ := check.Lookup(name); return d.Summary },
		"id":       func(text string) string { sum := sha256.Sum256([]byte(text)); return fmt.Sprintf("n%x", sum[:6]) },
		"findings": func(all []check.Finding) excerpt[check.Finding] { return excerptOf(all, maxInGroup) },
		"entries":  func(all []*entry) excerpt[*entry] { return excerptOf(all, maxInGroup) },
		"accepted": func(all []check.Accepted) excerpt[check.Accepted] { return excerptOf(all, maxRows) },
		"rows":     func(t *table.Table) excerpt[table.Row] { return excerptOf(t.Rows, maxRows) },
		"marked":   isMarked,
		"join":     strings.Join,
	}
	return &Page{template: template.Must(template.New("page").Funcs(functions).Parse(pageSource)), links: links}
}

func isMarked(row table.Row, column int) bool {
	return slices.Contains(row.Marked, column) || (row.Trouble && len(row.Marked) == 0 && column == 0)
}

func (l PageLinks) runbookOf(f check.Finding) string {
	if l.Runbooks != "" {
		return strings.TrimSuffix(l.Runbooks, "/") + "/" + string(f.Check) + ".md"
	}
	query := url.Values{}
	for name, value := range f.Labels {
		query.Set(name, value)
	}
	return "runbooks/" + string(f.Check) + "?" + query.Encode()
}

type excerpt[T any] struct {
	Shown  []T
	Hidden int
	Small  bool
}

func excerptOf[T any](all []T, limit int) excerpt[T] {
	return excerpt[T]{Shown: all[:min(len(all), limit)], Hidden: max(len(all)-limit, 0), Small: len(all) <= maxOpen}
}

// Write renders a report.
func (p *Page) Write(out io.Writer, r *Report) error {
	tables := r.Tables
	if r.Tenant != "" {
		tables = []*table.Table{r.applicationTable()}
	}
	return p.template.ExecuteTemplate(out, "status", map[string]any{
		"Tables": tables, "Overview": r.overview(), "Incomplete": r.isIncomplete(),
		"Report": r, "Links": p.links, "Groups": r.groups(), "CollectorRows": r.collectorRows(),
		"Rest": strings.TrimPrefix(r.Headline, strings.ToUpper(r.Status)),
	})
}

// Runbook is rendered Markdown, with the current findings of its check.
type Runbook struct {
	Title         string
	Heading, Body template.HTML
	// HasFindings is false of a page whose check the daemon never finds.
	HasFindings bool
	Findings    []check.Finding
}

// WriteRunbook puts a runbook into the frame of the status page.
func (p *Page) WriteRunbook(out io.Writer, r Runbook) error {
	return p.template.ExecuteTemplate(out, "runbook", r)
}
