// Package server is the daemon: it runs the collectors and serves their results.
package server

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/exporter-toolkit/web"

	"cozystack-exporter/collector"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/ui/report"
)

const (
	shutdownGrace = 3 * time.Second
	// responseTimeout ends a response that its client does not read. It is past a scrape's usual timeout.
	responseTimeout = 20 * time.Second
)

// Options are the --web flags.
type Options struct {
	ListenAddresses []string
	ConfigFile      string
	MetricsPath     string
	// RunbookURL replaces the runbooks that the exporter serves itself.
	RunbookURL string
	// OVNNamespace and KubectlFlags are filled into the runbooks.
	OVNNamespace string
	KubectlFlags []string
}

// Validate refuses a metrics path that the router could not serve.
func (o Options) Validate() error {
	taken := []string{"/", "/report.json", "/runbooks", "/-/healthy", "/-/ready"}
	if p := o.MetricsPath; path.Clean("/"+p) != p || strings.ContainsAny(p, "{} \t?#%") || slices.Contains(taken, p) {
		return fmt.Errorf("--web.telemetry-path must be a plain path such as /metrics that no other route has, not %q",
			p)
	}
	return nil
}

// Run serves until ctx ends.
func Run(ctx context.Context, set *collector.Set, options Options, log *slog.Logger) error {
	if err := web.Validate(options.ConfigFile); err != nil {
		return fmt.Errorf("cannot use --web.config.file: %w", err)
	}
	server := &http.Server{
		Handler:           routes(set, options, log),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       responseTimeout,
		WriteTimeout:      responseTimeout,
		IdleTimeout:       5 * time.Minute,
		// TCP probes of a TLS port would otherwise log a failed handshake each.
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	go set.Run(ctx)
	failed := make(chan error, 1)
	go func() {
		failed <- web.ListenAndServe(server,
			&web.FlagConfig{WebListenAddresses: &options.ListenAddresses, WebConfigFile: &options.ConfigFile}, log)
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
	page := report.NewPage(report.PageLinks{
		Metrics:  options.MetricsPath,
		Runbooks: options.RunbookURL,
	})
	findings := func() []check.Finding { return set.Current(false).AllFindings() }
	mux := http.NewServeMux()
	mux.Handle("GET "+options.MetricsPath, set.MetricsHandler(log))
	mux.Handle("GET /{$}", reportHandler(set, htmlType, log, page.Write))
	mux.Handle("GET /report.json", reportHandler(set, "application/json", log, func(
		w io.Writer, r *report.Report,
	) error {
		return r.WriteJSON(w)
	}))
	mux.Handle("GET /runbooks/{page...}", runbookHandler{page, findings, options, log})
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
