package server

import (
	"cmp"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"

	"cozystack-exporter/docs/runbooks"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/ui/report"
)

// runbookHandler serves the index, each runbook as a page, and its Markdown
// under .md. A browser gets the page there too, since alerts link to that route.
type runbookHandler struct {
	page     *report.Page
	findings func() []check.Finding
	options  Options
	log      *slog.Logger
}

func (h runbookHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, raw := strings.CutSuffix(r.PathValue("page"), ".md")
	source, err := runbooks.Files.ReadFile(name + ".md")
	w.Header().Add("Vary", "Accept")
	forBrowser := strings.Contains(r.Header.Get("Accept"), "text/html")
	switch {
	case r.PathValue("page") == "":
		source = runbookIndex("# Runbooks")
	case err != nil && (!forBrowser || strings.Contains(name, "/")):
		http.Error(w, "there is no such runbook; /runbooks/ lists them", http.StatusNotFound)
		return
	case err != nil:
		name = ""
		source = runbookIndex("# No such runbook\n\nThis version of the exporter has none of that name. It has these:")
		setHeaders(w, htmlType)
		w.WriteHeader(http.StatusNotFound)
	case raw && !forBrowser:
		setHeaders(w, "text/plain; charset=utf-8")
		_, _ = w.Write(source)
		return
	}
	if err := h.writePage(w, check.Name(name), source, r.URL.Query()); err != nil {
		h.log.Debug("cannot write a response", "err", err)
	}
}

func (h runbookHandler) writePage(w http.ResponseWriter, name check.Name, source []byte, query url.Values) error {
	findings := askedFirst(h.findings(), name, query)
	settings := h.settings(name, findings, query)
	source = fillIn(source, settings)
	source = withFlags(source, h.options.KubectlFlags)
	source = withDatabaseInLinks(source, settings.Get("db"))

	var body strings.Builder
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	if err := markdown.Convert(source, &body); err != nil {
		return err
	}
	dressed := strings.NewReplacer("<pre>", `<button class="copy" type="button">Copy</button><pre>`,
		"<table>", `<div class="frame"><table class="stacks">`, "</table>", "</table></div>").Replace(body.String())
	heading, rest, _ := strings.Cut(dressed, "\n")
	d, known := check.Lookup(name)
	setHeaders(w, htmlType)
	// goldmark escapes all text and drops raw HTML, so its output can be trusted.
	return h.page.WriteRunbook(w, report.Runbook{
		Title:       cmp.Or(string(name), "Runbooks"),
		Heading:     template.HTML(heading),
		Body:        template.HTML(rest),
		HasFindings: known && d.HasFindings() && d.HasAlert(),
		Findings:    findings,
	})
}

// askedFirst keeps the findings of one check, and begins with those that have the labels of the query.
func askedFirst(all []check.Finding, name check.Name, query url.Values) []check.Finding {
	var asked, others []check.Finding
	for _, f := range all {
		switch {
		case f.Check != name:
		case agrees(f.Labels, query):
			asked = append(asked, f)
		default:
			others = append(others, f)
		}
	}
	return slices.Concat(asked, others)
}

func agrees(labels check.Labels, query url.Values) bool {
	for name, value := range labels {
		if query.Has(name) && query.Get(name) != value {
			return false
		}
	}
	return true
}

// settings are the query's, and then those of the finding that the reader most likely came for.
func (h runbookHandler) settings(name check.Name, findings []check.Finding, query url.Values) url.Values {
	settings := url.Values{}
	if d, _ := check.Lookup(name); d.Collector == "ovn" || d.Collector == "network" {
		settings.Set("ns", h.options.OVNNamespace)
	}
	if len(findings) > 0 && agrees(findings[0].Labels, query) {
		for label, value := range findings[0].Labels {
			settings.Set(label, value)
		}
	}
	for label := range query {
		settings.Set(label, query.Get(label))
	}
	return settings
}

func runbookIndex(lead string) []byte {
	index := []byte(lead + "\n\n| check | severity | meaning |\n|---|---|---|\n")
	for _, d := range check.Catalogue() {
		index = fmt.Appendf(index, "| [%s](%[1]s) | %s | %s |\n", d.Name, d.Severity, d.Summary)
	}
	return index
}

var (
	// settingsPattern matches a line that only sets variables to plain words, which the reader is to replace.
	settingsPattern = regexp.MustCompile(`(?m)^\w+=[\w-]+( \w+=[\w-]+)*$`)
	settingPattern  = regexp.MustCompile(`\w+=[\w-]+`)
)

// fillIn gives each such variable the value of the label of its name. A quoted
// value has no line break, so it can leave neither its word nor its code block.
func fillIn(source []byte, labels url.Values) []byte {
	return settingsPattern.ReplaceAllFunc(source, func(line []byte) []byte {
		return settingPattern.ReplaceAllFunc(line, func(setting []byte) []byte {
			if name, _, _ := strings.Cut(string(setting), "="); labels.Has(name) {
				return []byte(name + "=" + check.Quote(labels.Get(name)))
			}
			return setting
		})
	})
}

var (
	blockPattern   = regexp.MustCompile("(?s)```sh\n.*?```")
	programPattern = regexp.MustCompile(`(^|[\s(])(kubectl|cozystack-exporter) `)
	linkPattern    = regexp.MustCompile(`\]\(OVN\w+\.md`)
)

// withFlags makes the commands reach the cluster that is judged.
func withFlags(source []byte, flags []string) []byte {
	if len(flags) == 0 {
		return source
	}
	return blockPattern.ReplaceAllFunc(source, func(block []byte) []byte {
		return programPattern.ReplaceAllFunc(block, func(program []byte) []byte {
			return fmt.Appendf(nil, "%s%s ", program, check.QuoteAll(flags))
		})
	})
}

// withDatabaseInLinks keeps a reader with the same database from one runbook to the next.
func withDatabaseInLinks(source []byte, db string) []byte {
	if db != "nb" && db != "sb" {
		return source
	}
	return linkPattern.ReplaceAll(source, []byte("${0}?db="+db))
}
