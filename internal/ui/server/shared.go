package server

import (
	"errors"
	"io"
	"log/slog"
	"net/http"

	"golang.org/x/sync/singleflight"

	"cozystack-exporter/collector"
	"cozystack-exporter/internal/compress"
	"cozystack-exporter/internal/ui/report"
)

const htmlType = "text/html; charset=utf-8"

func setHeaders(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Security-Policy", report.ContentSecurityPolicy())
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

// refusalError is a question that has no answer, such as one about a tenant that does not exist.
type refusalError struct{ error }

// reportHandler serves a document that can be large. Requests that come together share
// one rendering, and each holds it compressed, so that memory follows neither
// the number of clients nor their pace.
func reportHandler(
	set *collector.Set, contentType string, log *slog.Logger, render func(io.Writer, *report.Report) error,
) http.Handler {
	var rendering singleflight.Group
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tenant := r.URL.Query().Get("tenant")
		packed, err, _ := rendering.Do(tenant, func() (any, error) {
			current := reportFor(set, tenant)
			if current.Refusal != "" {
				return nil, refusalError{errors.New(current.Refusal)}
			}
			return compress.Gzip(func(out io.Writer) error { return render(out, current) })
		})
		if _, refused := errors.AsType[refusalError](err); refused {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		if err != nil {
			log.Error("cannot render a response", "path", r.URL.Path, "err", err)
			http.Error(w, "cannot render the response", http.StatusInternalServerError)
			return
		}
		setHeaders(w, contentType)
		if err := compress.Send(w, r, packed.([]byte)); err != nil {
			log.Debug("cannot write a response", "err", err)
		}
	})
}

func reportFor(set *collector.Set, tenant string) *report.Report {
	if tenant == "" {
		return set.Current(true)
	}
	return set.ForTenant(tenant)
}
