// cozystack-exporter is a read-only Prometheus exporter that tells the operator
// of a Cozystack cluster what is silently wrong, why, and what to do next.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/prometheus/common/version"

	"cozystack-exporter/collector"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/logging"
	"cozystack-exporter/internal/ui/once"
	"cozystack-exporter/internal/ui/report"
	"cozystack-exporter/internal/ui/server"
)

const program = "cozystack-exporter"

// daemonGCPercent trades CPU for memory: the daemon keeps much, and makes little garbage.
const daemonGCPercent = 30

// filesMemory is where garbage is collected eagerly while files are judged.
const filesMemory = 300 << 20

func main() {
	crashUnmistakably()
	var status int
	err := kube.Recovering(func() (err error) {
		status, err = run(os.Args[1:])
		return err
	})
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", program, check.Printable(err.Error()))
		status = report.ExitUnknown
	}
	os.Exit(status)
}

// crashUnmistakably makes what Go cannot catch, such as a lack of memory, end in SIGABRT.
// Go's own exit status for that is 2, which here means a critical finding.
func crashUnmistakably() {
	if syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}) == nil { // a core would hold values
		debug.SetTraceback("crash")
	}
}

func run(args []string) (int, error) {
	opts, err := parseFlags(args)
	if err != nil {
		return 0, err
	}
	log := logging.New(os.Stderr, opts.logFormat, opts.logLevel)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	cluster, err := open(ctx, opts)
	if err != nil {
		return 0, err
	}

	if opts.waits {
		return wait(ctx, cluster, opts, log)
	}
	hub := kube.NewHub(ctx, cluster)
	set := collector.New(ctx, hub, opts.collectors, log)
	if opts.once {
		return once.Run(ctx, set, opts.output, hub.ObjectsRead)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(daemonGCPercent)
	}
	log.Info("starting "+program, "version", version.Info())
	return 0, server.Run(ctx, set, opts.web, log)
}

func wait(ctx context.Context, cluster kube.Cluster, opts *options, log *slog.Logger) (int, error) {
	if opts.logLevel.Level() > slog.LevelDebug {
		log = slog.New(slog.DiscardHandler) // the gate has its own lines for what changes
	}
	openCollectors := func(ctx context.Context) *collector.Set {
		return collector.New(ctx, kube.NewHub(ctx, cluster), opts.collectors, log)
	}
	return opts.gate.Run(ctx, openCollectors, opts.output)
}

// open returns the files or the API server that the flags name.
func open(ctx context.Context, opts *options) (cluster kube.Cluster, err error) {
	if len(opts.files) > 0 {
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), filesMemory))
		// Reading can block on a terminal or a pipe, where nothing looks at ctx.
		defer context.AfterFunc(ctx, func() { os.Exit(report.ExitUnknown) })()
		opts.collectors.Files, err = files.Load(opts.files, os.Stdin, opts.asOf)
		return opts.collectors.Files, err
	}
	client, err := kube.Connect(opts.kubeconfig, opts.context)
	if err != nil || opts.asOf.IsZero() {
		return client, err
	}
	return kube.At(client, opts.asOf), nil
}
