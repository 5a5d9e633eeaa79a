// Package logging makes the one log sink of the process.
package logging

import (
	"io"
	"log/slog"

	kitlog "github.com/go-kit/log"
	sloggokit "github.com/tjhop/slog-gokit"
	"k8s.io/klog/v2"
)

// New returns a logger that writes through go-kit in the format "logfmt" or
// "json", and sends client-go's messages there too.
func New(out io.Writer, format string, level slog.Leveler) *slog.Logger {
	newSink := kitlog.NewLogfmtLogger
	if format == "json" {
		newSink = kitlog.NewJSONLogger
	}
	logger := slog.New(sloggokit.NewGoKitHandler(newSink(kitlog.NewSyncWriter(out)), level))
	klog.SetSlogLogger(logger)
	return logger
}
