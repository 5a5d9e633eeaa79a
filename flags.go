package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/promslog"
	"github.com/prometheus/common/version"
	"gopkg.in/alecthomas/kingpin.v2"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"cozystack-exporter/collector"
	"cozystack-exporter/internal/ui/server"
)

// maxOVNTimeout keeps two frozen databases, looked at twice, within one round.
const maxOVNTimeout = 15 * time.Second

type options struct {
	kubeconfig, context string
	once                bool
	output              string
	files               []string
	collectors          collector.Config
	web                 server.Options
	logFormat           string
	logLevel            *promslog.Level

	selector        string
	disableDefaults bool
	switches        map[string]*collectorSwitch
}

// collectorSwitch is a --[no-]collector.NAME flag.
type collectorSwitch struct{ on, given bool }

func parseFlags(args []string) (*options, error) {
	o := &options{logLevel: promslog.NewLevel(), switches: map[string]*collectorSwitch{}}
	app := kingpin.New(program, "A read-only Prometheus exporter that finds what is silently wrong in a Cozystack cluster.\n\n"+
		"Exit status of --once: 0 all is well, 1 a warning, 2 a critical finding, 3 could not tell.")
	app.UsageWriter(os.Stdout).Version(version.Print(program)).HelpFlag.Short('h')
	o.declareGeneral(app)
	o.declareCollectors(app)
	o.declareWeb(app)
	if _, err := app.Parse(joinStdinArgument(args)); err != nil {
		return nil, fmt.Errorf("%w; try --help", err)
	}
	return o, o.complete()
}

func (o *options) declareGeneral(app *kingpin.Application) {
	app.Flag("kubeconfig", "Path of the kubeconfig. The default is as for kubectl, then in-cluster.").PlaceHolder("FILE").StringVar(&o.kubeconfig)
	app.Flag("context", "The kubeconfig context to use.").PlaceHolder("NAME").StringVar(&o.context)
	app.Flag("once", "Look once, print, and exit.").BoolVar(&o.once)
	app.Flag("output", "With --once: text, json or prometheus.").Default("text").EnumVar(&o.output, "text", "json", "prometheus")
	app.Flag("log.level", "debug, info, warn or error.").Default("info").SetValue(o.logLevel)
	app.Flag("log.format", "logfmt or json.").Default("logfmt").EnumVar(&o.logFormat, "logfmt", "json")
}

func (o *options) declareCollectors(app *kingpin.Application) {
	for _, name := range collector.Names() {
		s := &collectorSwitch{}
		o.switches[name] = s
		app.Flag("collector."+name, "Run the "+name+" collector (the default); --no-collector."+name+" turns it off.").
			Action(func(*kingpin.ParseContext) error { s.given = true; return nil }).BoolVar(&s.on)
	}
	app.Flag("collector.disable-defaults", "Run only the collectors named.").BoolVar(&o.disableDefaults)
	c := &o.collectors
	app.Flag("ovn.namespace", "The namespace of ovn-central.").Default("cozy-kubeovn").StringVar(&c.OVN.Namespace)
	app.Flag("ovn.selector", "The label selector of its pods.").Default("app=ovn-central").StringVar(&o.selector)
	app.Flag("ovn.interval", "Time between two rounds.").Default("5s").DurationVar(&c.OVNInterval)
	app.Flag("ovn.timeout", "How long one database may take to answer: whole seconds, at most 15.").Default("3s").DurationVar(&c.OVN.Timeout)
	app.Flag("ovn.from-file", "Judge saved cluster/status text; - is stdin. Repeatable. Implies --once, and needs no cluster.").PlaceHolder("FILE").StringsVar(&o.files)
	app.Flag("migration.nodegroups-version", "The stamp from which the adoption of nodeGroups has run.").Default("57").IntVar(&c.NodeGroupsVersion)
}

func (o *options) declareWeb(app *kingpin.Application) {
	app.Flag("web.listen-address", "Address to listen on. Repeatable.").Default(":19642").StringsVar(&o.web.ListenAddresses)
	app.Flag("web.config.file", "An exporter-toolkit configuration, for TLS and basic auth.").PlaceHolder("FILE").StringVar(&o.web.ConfigFile)
	app.Flag("web.telemetry-path", "The path of the metrics.").Default("/metrics").StringVar(&o.web.MetricsPath)
	app.Flag("web.runbook-url", "Base URL of the runbooks on the status page. The default is the exporter's own copy.").PlaceHolder("URL").StringVar(&o.web.RunbookURL)
}

// joinStdinArgument lets "--ovn.from-file -" through; kingpin would take the dash for a flag.
func joinStdinArgument(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i+1 < len(args); i++ {
		if args[i] == "--ovn.from-file" && args[i+1] == "-" {
			args = slices.Replace(args, i, i+2, "--ovn.from-file=-")
		}
	}
	return args
}

// complete checks the flags against each other, and derives what follows from them.
func (o *options) complete() (err error) {
	c := &o.collectors
	c.OVN.Patient, o.web.OVNNamespace = o.once, c.OVN.Namespace
	for name, s := range o.switches {
		if s.on || (!s.given && !o.disableDefaults) {
			c.Enabled = append(c.Enabled, name)
		}
	}
	for _, flag := range []string{"--kubeconfig=" + o.kubeconfig, "--context=" + o.context} {
		if !strings.HasSuffix(flag, "=") {
			c.KubectlFlags = append(c.KubectlFlags, flag)
		}
	}
	switch c.OVN.Selector, err = labels.Parse(o.selector); {
	case err != nil || c.OVN.Selector.Empty():
		return fmt.Errorf("--ovn.selector must be a label selector such as app=ovn-central, not %q", o.selector)
	case len(validation.IsDNS1123Label(c.OVN.Namespace)) > 0:
		return fmt.Errorf("--ovn.namespace must be the name of a namespace, not %q", c.OVN.Namespace)
	case c.OVNInterval <= 0:
		return errors.New("--ovn.interval must be positive")
	case c.OVN.Timeout <= 0 || c.OVN.Timeout > maxOVNTimeout:
		return fmt.Errorf("--ovn.timeout must be positive and at most %s", maxOVNTimeout)
	case len(c.Enabled) == 0 && len(o.files) == 0:
		return errors.New("no collector is enabled")
	case o.output != "text" && !o.once && len(o.files) == 0:
		return errors.New("--output needs --once")
	default:
		return o.web.Validate()
	}
}
