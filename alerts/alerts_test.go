package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"sigs.k8s.io/yaml"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/golden"
	"cozystack-exporter/test/lab"
)

type rule struct {
	Alert, Expr, For    string
	Labels, Annotations map[string]string
}

func rules(t *testing.T) (all []rule) {
	for _, path := range lab.RulePaths(t) {
		var file struct{ Groups []struct{ Rules []rule } }
		lab.Check(t, yaml.Unmarshal([]byte(lab.RuleFile(t, path)), &file))
		all = append(all, file.Groups[0].Rules...)
	}
	return all
}

func alerts(t *testing.T) []rule {
	return slices.DeleteFunc(rules(t), func(r rule) bool { return r.Alert == "" })
}

func TestChecksAlertsAndRunbooksAreOneToOne(t *testing.T) {
	var want, wantAlerts []string
	for _, d := range check.Catalogue() {
		want = append(want, string(d.Name))
		if d.HasAlert() {
			wantAlerts = append(wantAlerts, string(d.Name))
		}
	}
	var named, written []string
	for _, a := range alerts(t) {
		named = append(named, a.Alert)
	}
	for _, path := range lab.Must(filepath.Glob("../docs/runbooks/*.md"))(t) {
		name := strings.TrimSuffix(filepath.Base(path), ".md")
		written = append(written, name)
		shape := `(?s)^# ` + name + `\n\n## Meaning\n.+\n## Impact\n.+\n## Diagnosis\n.*` + "```sh" +
			`.+\n## Mitigation\n.+`
		if !regexp.MustCompile(shape).MatchString(lab.ReadFile(t, path)) {
			t.Errorf("%s lacks a section, or commands for its diagnosis", path)
		}
	}
	slices.Sort(want)
	slices.Sort(named)
	if !slices.Equal(named, slices.Sorted(slices.Values(wantAlerts))) || !slices.Equal(written, want) {
		t.Errorf("checks   %v\nalerts   %v\nrunbooks %v", want, named, written)
	}
}

// A command that changes something is written once, as a finding's remedy. Only the rebuild needs a person.
func TestRunbooksOnlyLook(t *testing.T) {
	commands := regexp.MustCompile("(?s)```sh\n.*?```|`kubectl [^`]*`")
	edits := regexp.MustCompile(`kubectl.* (edit|set) `)
	for _, path := range lab.Must(filepath.Glob("../docs/runbooks/*.md"))(t) {
		page, _, _ := strings.Cut(lab.ReadFile(t, path), "### Rebuild")
		for _, block := range commands.FindAllString(page, -1) {
			if checktest.ChangePattern.MatchString(block) || edits.MatchString(block) {
				t.Errorf("%s changes something:\n%s", path, block)
			}
		}
	}
}

// A runbook must work when it is the only page open, so several define the same shell functions.
func TestRunbooksAgreeOnTheirFunctions(t *testing.T) {
	first := map[string]string{}
	definition := regexp.MustCompile(`(?ms)^(\w+)\(\) \{( [^\n]*|\n.*?^\})$`)
	for _, path := range lab.Must(filepath.Glob("../docs/runbooks/*.md"))(t) {
		for _, function := range definition.FindAllStringSubmatch(lab.ReadFile(t, path), -1) {
			first[function[1]] = cmp.Or(first[function[1]], function[2])
			if first[function[1]] != function[2] {
				t.Errorf("%s has a %s of its own", path, function[1])
			}
		}
	}
	if first["raft"] == "" {
		t.Error("found no functions")
	}
}

func TestAlertsKeepTheConventions(t *testing.T) {
	for _, a := range alerts(t) {
		wait := lab.Must(time.ParseDuration(a.For))(t)
		severity := check.Severity(a.Labels["severity"])
		// A node that reboots without a cordon is back within minutes, and must not wake anybody.
		urgent := severity == check.Critical && a.Alert != string(check.NodeDown)
		// This one is for tools that reboot nodes, which must see it at once.
		urgent = urgent || a.Alert == string(check.NodeNotSafeToStop)
		if !slices.Contains(check.Severities(), severity) || urgent != (wait <= time.Minute) ||
			(wait > time.Minute && wait < 5*time.Minute) {
			t.Errorf("%s is %s after %s", a.Alert, a.Labels["severity"], a.For)
		}
		if !regexp.MustCompile(`^[A-Z][^{]+\.$`).MatchString(a.Annotations["summary"]) ||
			a.Annotations["description"] == "" ||
			a.Annotations["runbook_url"] != "RUNBOOK_BASE_URL/"+a.Alert+".md" || a.Labels["exported_instance"] == "" {
			t.Errorf("%+v", a)
		}
	}
}

func TestRulesUseRealMetricsAndKeepExternalLabels(t *testing.T) {
	reference := lab.ReadFile(t, "../docs/metrics.md")
	for _, r := range rules(t) {
		if strings.Contains(r.Expr, "absent") || regexp.MustCompile(`\bby \(`).MatchString(r.Expr) {
			t.Errorf("uses absent() or by: %s", r.Expr)
		}
		for _, name := range regexp.MustCompile(`[^:\w](cozystack_\w+)`).FindAllStringSubmatch(r.Expr, -1) {
			if !strings.Contains(reference, "`"+name[1]+"`") {
				t.Errorf("there is no metric %s", name[1])
			}
		}
	}
}

func TestPromtoolSeesEveryAlertSilentAndFiring(t *testing.T) {
	dir := t.TempDir()
	cases := ""
	for _, path := range lab.RulePaths(t) {
		name := strings.Replace(filepath.Base(path), ".rules", "", 1)
		tests := lab.ReadFile(t, filepath.Join("tests", name))
		plain := lab.WriteFile(t, dir, filepath.Base(path), lab.RuleFile(t, path))
		lab.Output(t, lab.Command("promtool", "test", "rules", lab.WriteFile(t, dir, name, tests)))
		lab.Output(t, lab.Command("vmalert", "-dryRun", "-rule="+plain))
		cases += tests
	}
	for _, a := range alerts(t) {
		silent := `\{alertname: ` + a.Alert + `, eval_time: \w+\}`
		firing := `alertname: ` + a.Alert + `\n.*\n *exp_alerts:`
		if !regexp.MustCompile(silent).MatchString(cases) || !regexp.MustCompile(firing).MatchString(cases) {
			t.Errorf("%s is not tested both ways", a.Alert)
		}
	}
}

func TestEachAlertReachesItsReceiver(t *testing.T) {
	lab.Output(t, lab.Command("amtool", "check-config", "alertmanager.yaml"))
	for _, a := range alerts(t) {
		receivers := map[string]string{"critical": "page", "warning": "ticket", "informational": "silent"}
		receiver := receivers[a.Labels["severity"]]
		args := []string{"config", "routes", "test", "--config.file=alertmanager.yaml",
			"--verify.receivers=cozystack-" + receiver,
			"alertname=" + a.Alert, "severity=" + a.Labels["severity"], "service=" + a.Labels["service"]}
		if strings.Contains(a.Labels["exported_instance"], "$labels.db") {
			args = append(args, "db=nb")
		}
		lab.Output(t, lab.Command("amtool", args...))
	}
}

// plain rewrites part of an AlertmanagerConfig as the operator does.
func plain(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = plain(item)
		}
		return items
	case lab.Object:
		if value["matchType"] != nil {
			return fmt.Sprintf("%s%s%q", value["name"], value["matchType"], value["value"])
		}
		object := lab.Object{}
		for key := range value {
			snake := strings.ToLower(regexp.MustCompile(`[A-Z]`).ReplaceAllString(key, "_$0"))
			object[strings.Replace(snake, "_match", "_matchers", 1)] = plain(value[key])
		}
		return object
	default:
		return value
	}
}

func TestBothFormsOfTheRoutesAreEqual(t *testing.T) {
	converted := plain(lab.YAML("%s", lab.ReadFile(t, "alertmanagerconfig.yaml"))["spec"]).(lab.Object)
	// A plain configuration may have no matchers at its root.
	root := converted["route"].(lab.Object)
	for _, route := range root["routes"].([]any) {
		route.(lab.Object)["matchers"] = slices.Concat(root["matchers"].([]any), route.(lab.Object)["matchers"].([]any))
	}
	delete(root, "matchers")
	if want := lab.YAML("%s", lab.ReadFile(t, "alertmanager.yaml")); !reflect.DeepEqual(converted, want) {
		t.Errorf("\n%v\n%v", converted, want)
	}
}

func TestWhatTheCatalogueGeneratesIsCurrent(t *testing.T) {
	for name, content := range ruleFiles() {
		golden.Check(t, name, content)
	}
	table := "| check | severity | alert waits | meaning |\n|---|---|---|---|\n"
	for _, d := range check.Catalogue() {
		wait := "no alert"
		if d.HasAlert() {
			wait = model.Duration(d.Wait).String()
		}
		table += fmt.Sprintf("| [%s](runbooks/%[1]s.md) | %s | %s | %s |\n", d.Name, d.Severity, wait, d.Summary)
	}
	golden.Section(t, "../docs/alerts.md", "checks", table)
}
