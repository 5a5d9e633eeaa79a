// cozystack-exporter is a read-only Prometheus exporter that tells the operator
// of a Cozystack cluster what is silently wrong, why, and what to do next.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/prometheus/common/version"

	"cozystack-exporter/collector"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/logging"
	"cozystack-exporter/internal/ui/once"
	"cozystack-exporter/internal/ui/report"
	"cozystack-exporter/internal/ui/server"
)

const program = "cozystack-exporter"

func main() {
	status, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", program, check.Printable(err.Error()))
		status = report.ExitUnknown
	}
	os.Exit(status)
}

func run(args []string) (int, error) {
	opts, err := parseFlags(args)
	if err != nil {
		return 0, err
	}
	log := logging.New(os.Stderr, opts.logFormat, opts.logLevel)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	if len(opts.files) > 0 {
		return once.Run(ctx, collector.FromFiles(opts.files, os.Stdin, log), opts.output, nil)
	}
	client, err := kube.Connect(opts.kubeconfig, opts.context)
	if err != nil {
		return 0, err
	}
	hub := kube.NewHub(ctx, client)
	set := collector.New(ctx, hub, opts.collectors, log)
	if opts.once {
		return once.Run(ctx, set, opts.output, hub.ObjectsRead)
	}
	log.Info("starting "+program, "version", version.Info())
	return 0, server.Run(ctx, set, opts.web, log)
}
