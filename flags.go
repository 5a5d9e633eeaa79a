package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/promslog"
	"github.com/prometheus/common/version"
	"gopkg.in/alecthomas/kingpin.v2"

	"cozystack-exporter/collector"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/ui/once"
	"cozystack-exporter/internal/ui/server"
)

const ( // maxOVNTimeout keeps two frozen databases, looked at twice, within one round.
	maxOVNTimeout = 15 * time.Second
	// maxDuration is far past any use, and far below where sums of durations overflow.
	maxDuration = 24 * time.Hour
	// gateInterval is the longest time between OVN rounds while a gate waits.
	gateInterval = time.Second
)

type options struct {
	kubeconfig, context string
	once                bool
	output              string
	files, statusFiles  []string
	asOf                time.Time
	gate                once.Gate
	collectors          collector.Config
	web                 server.Options
	logFormat           string
	logLevel            *promslog.Level

	selector, asOfText, acceptFile, failOn      string
	scope, baselineFile                         string
	waits, expectsVersion, narrows, hasBaseline bool
	disableDefaults                             bool
	switches                                    map[string]*collectorSwitch
}

// collectorSwitch is a --[no-]collector.NAME flag.
type collectorSwitch struct{ on, given bool }

func parseFlags(args []string) (*options, error) {
	o := &options{logLevel: promslog.NewLevel(), switches: map[string]*collectorSwitch{}}
	app := kingpin.New(program,
		"A read-only Prometheus exporter that finds what is silently wrong in a Cozystack cluster.\n\n"+
			"Exit status of --once: 0 all is well, 1 a warning, 2 a critical finding, 3 could not tell.")
	app.UsageWriter(os.Stdout).Version(version.Print(program)).HelpFlag.Short('h')
	o.declareGeneral(app)
	o.declareGate(app)
	o.declareCollectors(app)
	o.declareWeb(app)
	if _, err := app.Parse(joinStdinArgument(args)); err != nil {
		return nil, fmt.Errorf("%w; try --help", err)
	}
	return o, o.complete()
}

// given notes that a flag is on the command line, whatever its value.
func given(seen *bool) kingpin.Action {
	return func(*kingpin.ParseContext) error {
		*seen = true
		return nil
	}
}

func (o *options) declareGeneral(app *kingpin.Application) {
	app.Flag("kubeconfig", "Path of the kubeconfig. The default is as for kubectl, then in-cluster.").
		PlaceHolder("FILE").StringVar(&o.kubeconfig)
	app.Flag("context", "The kubeconfig context to use.").PlaceHolder("NAME").StringVar(&o.context)
	app.Flag("once", "Look once, print, and exit.").BoolVar(&o.once)
	app.Flag("output", "With --once: text, json or prometheus.").
		Default("text").EnumVar(&o.output, "text", "json", "prometheus")
	app.Flag("from-file",
		"Judge saved objects, tables or cluster/status text: a file, a folder or a .tgz; - is stdin. Repeatable. "+
			"Implies --once, and needs no cluster.").
		PlaceHolder("PATH").StringsVar(&o.files)
	app.Flag("as-of",
		"With --once: the time to judge at, in RFC 3339. "+
			"For files the default is a bundle's own time, else the newest in the objects.").
		PlaceHolder("TIME").StringVar(&o.asOfText)
	app.Flag("tenant", "Report only on the tenant of this namespace, and those below it. Implies --once.").
		PlaceHolder("NAMESPACE").Action(given(&o.narrows)).StringVar(&o.collectors.Tenant)
	app.Flag("messages", "With --once: add Flux's own messages, which can quote values.").
		BoolVar(&o.collectors.Messages)
	app.Flag("log.level", "debug, info, warn or error.").Default("info").SetValue(o.logLevel)
	app.Flag("log.format", "logfmt or json.").Default("logfmt").EnumVar(&o.logFormat, "logfmt", "json")
}

func (o *options) declareGate(app *kingpin.Application) {
	app.Flag("wait",
		"Keep looking until the cluster has passed for 10 s with nothing in progress, "+
			"or this time is up. Implies --once.").
		PlaceHolder("DURATION").Action(given(&o.waits)).DurationVar(&o.gate.Wait)
	app.Flag("expect-version", "With --wait: Cozystack must also run this version.").
		PlaceHolder("VERSION").Action(given(&o.expectsVersion)).StringVar(&o.gate.Version)
	app.Flag("fail-on", "The least severity that changes the exit status: critical, warning or informational.").
		Default("warning").EnumVar(&o.failOn, "critical", "warning", "informational")
	app.Flag("accept", "A YAML file of findings that you know about.").
		Envar("COZYSTACK_EXPORTER_ACCEPT").PlaceHolder("FILE").StringVar(&o.acceptFile)
	app.Flag("without-node", "May this node go down? Repeatable: all go at once. Implies --once.").
		PlaceHolder("NODE").StringsVar(&o.collectors.WithoutNodes)
	app.Flag("scope", "Whose findings change the exit status: all, or platform for all but tenants' warnings.").
		Default("all").EnumVar(&o.scope, "all", check.PlatformScope)
	app.Flag("baseline", "An earlier report of --output=json. Tenants' warnings that it had are accepted.").
		PlaceHolder("FILE").Action(given(&o.hasBaseline)).StringVar(&o.baselineFile)
	app.Flag("ovn.without-node", "Would both OVN databases keep quorum without this node? Repeatable. Implies --once.").
		PlaceHolder("NODE").StringsVar(&o.collectors.OVN.WithoutNodes)
}

func (o *options) declareCollectors(app *kingpin.Application) {
	for _, name := range collector.Names() {
		s := &collectorSwitch{}
		if on, err := strconv.ParseBool(
			os.Getenv("COZYSTACK_EXPORTER_COLLECTOR_" + strings.ToUpper(name))); err == nil {
			s.on, s.given = on, true
		}
		o.switches[name] = s
		app.Flag("collector."+name, "Run the "+name+" collector (the default); --no-collector."+name+" turns it off.").
			Action(given(&s.given)).BoolVar(&s.on)
	}
	app.Flag("collector.disable-defaults", "Run only the collectors named.").BoolVar(&o.disableDefaults)
	c := &o.collectors
	app.Flag("ovn.namespace", "The namespace of ovn-central.").Default("cozy-kubeovn").StringVar(&c.OVN.Namespace)
	app.Flag("ovn.selector", "The label selector of its pods.").Default("app=ovn-central").StringVar(&o.selector)
	app.Flag("ovn.interval", "Time between two rounds.").Default("5s").DurationVar(&c.OVN.Interval)
	app.Flag("ovn.timeout", "How long one database may take to answer: whole seconds, at most 15.").
		Default("3s").DurationVar(&c.OVN.Timeout)
	app.Flag("ovn.from-file", "--from-file, with only the ovn collector on.").
		PlaceHolder("FILE").StringsVar(&o.statusFiles)
	app.Flag("storage.namespace", "The namespace of LINSTOR's controller.").
		Default("cozy-linstor").StringVar(&c.StorageNamespace)
	app.Flag("migration.nodegroups-version", "The stamp from which the adoption of nodeGroups has run.").
		Default("57").IntVar(&c.NodeGroupsVersion)
}

func (o *options) declareWeb(app *kingpin.Application) {
	app.Flag("web.listen-address", "Address to listen on. Repeatable.").
		Default(":19642").StringsVar(&o.web.ListenAddresses)
	app.Flag("web.config.file", "An exporter-toolkit configuration, for TLS and basic auth.").
		PlaceHolder("FILE").StringVar(&o.web.ConfigFile)
	app.Flag("web.telemetry-path", "The path of the metrics.").Default("/metrics").StringVar(&o.web.MetricsPath)
	app.Flag("web.runbook-url", "Base URL of the runbooks on the status page. The default is the exporter's own copy.").
		PlaceHolder("URL").StringVar(&o.web.RunbookURL)
}

// joinStdinArgument lets "--from-file -" through; kingpin would take the dash for a flag.
func joinStdinArgument(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i+1 < len(args); i++ {
		if (args[i] == "--ovn.from-file" || args[i] == "--from-file") && args[i+1] == "-" {
			args = slices.Replace(args, i, i+2, args[i]+"=-")
		}
	}
	return args
}
