// Package once looks at the cluster one time and prints what it found.
package once

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"cozystack-exporter/collector"
	"cozystack-exporter/internal/ui/report"
)

const progressInterval = 300 * time.Millisecond

// Run prints one round in the format "text", "json" or "prometheus", and returns
// the exit status. If nothing could be judged, the error says why in one line.
// Without objectsRead it shows no progress, which would garble text being pasted.
func Run(ctx context.Context, set *collector.Set, format string, objectsRead func() int64) (int, error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		set.RunOnce(ctx)
	}()
	await(ctx, done, func() string {
		if objectsRead == nil || !isTerminal(os.Stderr) {
			return ""
		}
		return fmt.Sprintf("%d objects read; waiting for %s", objectsRead(), strings.Join(set.Waiting(), ", "))
	})
	if ctx.Err() != nil {
		return report.ExitUnknown, errors.New("interrupted")
	}
	result := set.Current(format == "json")
	return result.ExitStatus(), write(set, result, format)
}

// write prints a report. If nothing could be judged, the error says why.
func write(set *collector.Set, result *report.Report, format string) error {
	blindness := result.Blindness()
	var err error
	switch {
	case format == "json":
		err = result.WriteJSON(os.Stdout)
	case format == "prometheus":
		err = set.WriteMetrics(os.Stdout)
	case blindness == "":
		err = result.WriteText(os.Stdout, isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "")
	}
	if err == nil && blindness != "" {
		err = errors.New(blindness)
	}
	return err
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// await keeps the progress, if there is any, on one line until the work is done.
func await(ctx context.Context, done <-chan struct{}, progress func() string) {
	var line liveLine
	defer line.show("")
	for {
		select {
		case <-time.After(progressInterval):
			line.show(progress())
		case <-done:
			return
		case <-ctx.Done():
			return
		}
	}
}

// liveLine is the last line of a terminal, which is written over.
type liveLine struct{ shown string }

func (l *liveLine) show(text string) {
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		text = fmt.Sprintf("%.*s", width-1, text) // a line that wraps cannot be written over
	}
	if text != l.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K"+text)
		l.shown = text
	}
}
