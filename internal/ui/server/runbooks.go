package server

import (
	"cmp"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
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
func runbookHandler(page *report.Page, log *slog.Logger) http.Handler {
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, raw := strings.CutSuffix(r.PathValue("page"), ".md")
		source, err := runbooks.Files.ReadFile(name + ".md")
		w.Header().Add("Vary", "Accept")
		switch {
		case r.PathValue("page") == "":
			source = runbookIndex()
		case err != nil:
			http.NotFound(w, r)
			return
		case raw && !strings.Contains(r.Header.Get("Accept"), "text/html"):
			setHeaders(w, "text/plain; charset=utf-8")
			_, _ = w.Write(source)
			return
		}
		var body strings.Builder
		setHeaders(w, htmlType)
		// goldmark escapes all text and drops raw HTML, so its output can be trusted.
		err = markdown.Convert(fillIn(source, r.URL.Query()), &body)
		if err == nil {
			withButtons := strings.ReplaceAll(body.String(), "<pre>",
				`<button class="copy" type="button">Copy</button><pre>`)
			err = page.WriteRunbook(w, cmp.Or(name, "Runbooks"), template.HTML(withButtons))
		}
		if err != nil {
			log.Debug("cannot write a response", "err", err)
		}
	})
}

func runbookIndex() []byte {
	index := []byte("# Runbooks\n\n| check | severity | meaning |\n|---|---|---|\n")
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
