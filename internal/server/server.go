// Package server is the daemon: it runs the collectors and serves their results.
package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/exporter-toolkit/web"

	"cozystack-exporter/collector"
	"cozystack-exporter/docs/runbooks"
	"cozystack-exporter/internal/report"
)

const shutdownGrace = 3 * time.Second

// Options are the --web flags.
type Options struct {
	ListenAddresses []string
	ConfigFile      string
	MetricsPath     string
	// RunbookURL replaces the runbooks that the exporter serves itself.
	RunbookURL string
}

// Validate refuses a metrics path that the router could not serve.
func (o Options) Validate() error {
	taken := []string{"/", "/report.json", "/-/healthy", "/-/ready"}
	if p := o.MetricsPath; path.Clean("/"+p) != p || strings.ContainsAny(p, "{} \t?#%") || slices.Contains(taken, p) {
		return fmt.Errorf("--web.telemetry-path must be a plain path such as /metrics that no other route has, not %q", p)
	}
	return nil
}

// Run serves until ctx ends.
func Run(ctx context.Context, set *collector.Set, options Options, log *slog.Logger) error {
	if err := web.Validate(options.ConfigFile); err != nil {
		return fmt.Errorf("cannot use --web.config.file: %w", err)
	}
	server := &http.Server{
		Handler: routes(set, options, log), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute,
		// TCP probes of a TLS port would otherwise log a failed handshake each.
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	go set.Run(ctx)
	failed := make(chan error, 1)
	go func() {
		failed <- web.ListenAndServe(server, &web.FlagConfig{WebListenAddresses: &options.ListenAddresses, WebConfigFile: &options.ConfigFile}, log)
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func routes(set *collector.Set, options Options, log *slog.Logger) http.Handler {
	page := report.NewPage(report.PageLinks{Metrics: options.MetricsPath, Runbooks: cmp.Or(options.RunbookURL, "runbooks")})
	mux := http.NewServeMux()
	mux.Handle("GET "+options.MetricsPath, set.MetricsHandler(log))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
		respond(w, "text/html; charset=utf-8", log, func() error { return page.Write(w, set.Report()) })
	})
	mux.HandleFunc("GET /report.json", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, "application/json", log, func() error { return set.Report().WriteJSON(w) })
	})
	mux.HandleFunc("GET /runbooks/{page}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		http.ServeFileFS(w, r, runbooks.Files, r.PathValue("page"))
	})
	mux.HandleFunc("GET /-/healthy", func(w http.ResponseWriter, _ *http.Request) { say(w, http.StatusOK, "healthy") })
	mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, _ *http.Request) {
		if waiting := set.Waiting(); len(waiting) > 0 {
			say(w, http.StatusServiceUnavailable, "waiting for the first round of "+strings.Join(waiting, ", "))
		} else {
			say(w, http.StatusOK, "ready")
		}
	})
	return mux
}

func say(w http.ResponseWriter, status int, text string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, text)
}

func respond(w http.ResponseWriter, contentType string, log *slog.Logger, write func() error) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := write(); err != nil {
		log.Debug("cannot write a response", "err", err)
	}
}
