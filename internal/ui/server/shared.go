package server

import (
	"io"
	"log/slog"
	"net/http"

	"golang.org/x/sync/singleflight"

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

// shared serves a document that can be large. Requests that come together share
// one rendering, and each holds it compressed, so that memory follows neither
// the number of clients nor their pace.
func shared(contentType string, log *slog.Logger, render func(io.Writer) error) http.Handler {
	var rendering singleflight.Group
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		packed, err, _ := rendering.Do("", func() (any, error) { return compress.Gzip(render) })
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
