package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// complete derives what follows from the flags, and checks them against each other.
func (o *options) complete() error {
	c := &o.collectors
	c.Enabled = o.enabledCollectors()
	o.files = append(o.files, o.statusFiles...)
	o.once = o.once || o.waits || o.narrows || o.readsFiles() || len(c.OVN.WithoutNodes)+len(c.WithoutNodes) > 0
	c.WithoutNodes = slices.Compact(slices.Sorted(slices.Values(c.WithoutNodes)))
	c.Policy.PlatformOnly = o.scope == check.PlatformScope
	c.OVN.Patient = o.once && !o.waits
	c.Waits = o.waits
	o.web.OVNNamespace = c.OVN.Namespace
	c.Policy.FailOn = check.Severity(o.failOn)
	c.KubectlFlags = o.kubectlFlags()
	o.web.KubectlFlags = c.KubectlFlags
	if err := cmp.Or(o.checkValues(), o.checkModes(), o.web.Validate()); err != nil {
		return err
	}
	if o.waits {
		c.OVN.Interval = min(c.OVN.Interval, gateInterval)
	}
	return o.readPolicy()
}

func (o *options) kubectlFlags() (flags []string) {
	if o.kubeconfig != "" {
		flags = append(flags, "--kubeconfig="+o.kubeconfig)
	}
	if o.context != "" {
		flags = append(flags, "--context="+o.context)
	}
	return flags
}

func (o *options) enabledCollectors() (names []string) {
	if len(o.files) == 0 && len(o.statusFiles) > 0 {
		return []string{"ovn"}
	}
	for name, s := range o.switches {
		if s.on || (!s.given && !o.disableDefaults) {
			names = append(names, name)
		}
	}
	return names
}

func (o *options) readsFiles() bool { return len(o.files) > 0 }

func (o *options) checkValues() (err error) {
	c := &o.collectors
	o.asOf = kube.Time(o.asOfText)
	c.OVN.Selector, err = labels.Parse(o.selector)
	switch {
	case err != nil || c.OVN.Selector.Empty():
		return fmt.Errorf("--ovn.selector must be a label selector such as app=ovn-central, not %q", o.selector)
	case len(validation.IsDNS1123Label(c.OVN.Namespace)) > 0:
		return fmt.Errorf("--ovn.namespace must be the name of a namespace, not %q", c.OVN.Namespace)
	case len(validation.IsDNS1123Label(c.StorageNamespace)) > 0:
		return fmt.Errorf("--storage.namespace must be the name of a namespace, not %q", c.StorageNamespace)
	case c.OVN.Interval <= 0 || c.OVN.Interval > maxDuration:
		return errors.New("--ovn.interval must be positive and at most 24h")
	case c.OVN.Timeout <= 0 || c.OVN.Timeout > maxOVNTimeout:
		return fmt.Errorf("--ovn.timeout must be positive and at most %s", maxOVNTimeout)
	case c.NodeGroupsVersion <= 0:
		return errors.New("--migration.nodegroups-version must be positive")
	case o.waits && (o.gate.Wait <= 0 || o.gate.Wait > maxDuration):
		return errors.New("--wait must be positive and at most 24h")
	case o.expectsVersion && strings.TrimSpace(o.gate.Version) == "":
		return errors.New("--expect-version must not be empty")
	case o.narrows && !tenancy.IsTenant(c.Tenant):
		return fmt.Errorf("--tenant must be a tenant's namespace, such as tenant-root, not %q", c.Tenant)
	case o.asOfText != "" && o.asOf.IsZero():
		return fmt.Errorf("--as-of must be a time such as 2026-09-14T09:50:00Z, not %q", o.asOfText)
	default:
		return nil
	}
}

func (o *options) checkModes() error {
	c := &o.collectors
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{len(c.Enabled) == 0, "no collector is enabled"},
		{o.output != "text" && !o.once, "--output needs --once"},
		{c.Messages && !o.once, "--messages needs --once: the daemon never shows text that can quote values"},
		{o.asOfText != "" && (!o.once || o.waits), "--as-of needs --once or files, and cannot go with --wait"},
		{o.gate.Version != "" && !o.waits, "--expect-version needs --wait"},
		{o.gate.Version != "" && !slices.Contains(c.Enabled, "platform"),
			"--expect-version needs the platform collector"},
		{o.narrows && len(c.WithoutNodes) > 0, "--tenant cannot go with --without-node, which concerns all tenants"},
		{o.narrows && !c.Runs("workloads"), "--tenant needs the workloads collector"},
		{o.narrows && o.output == "prometheus", "--tenant cannot go with --output=prometheus"},
		{o.waits && o.readsFiles(), "--wait needs a cluster: files do not change"},
		{len(c.OVN.WithoutNodes) > 0 && o.readsFiles(),
			"--ovn.without-node needs a cluster: files do not say where members run"},
		{len(c.OVN.WithoutNodes) > 0 && !slices.Contains(c.Enabled, "ovn"),
			"--ovn.without-node needs the ovn collector"},
	} {
		if rule.broken {
			return errors.New(rule.message)
		}
	}
	return nil
}

// readPolicy reads the files that say which findings do not count.
func (o *options) readPolicy() (err error) {
	policy := &o.collectors.Policy
	if o.acceptFile != "" {
		policy.Accept, err = readFileOf("--accept", o.acceptFile, check.ReadAcceptances)
	}
	if err == nil && o.hasBaseline {
		policy.Baseline, err = readFileOf("--baseline", o.baselineFile, check.ReadBaseline)
	}
	return err
}

func readFileOf[T any](flag, path string, read func(io.Reader) (T, error)) (content T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return content, fmt.Errorf("%s: %w", flag, err)
	}
	defer func() { _ = file.Close() }()
	if content, err = read(file); err != nil {
		return content, fmt.Errorf("%s: %s: %w", flag, path, err)
	}
	return content, nil
}
