package lab

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"
)

// Monitoring is a real Prometheus and Alertmanager, with the shipped rules and
// routes. Only their waits are shortened.
type Monitoring struct {
	PrometheusURL, AlertmanagerURL string

	t             T
	mu            sync.Mutex
	notifications []Notification
}

// Notification is what Alertmanager sent to its webhook.
type Notification struct {
	Status string
	Alerts []struct {
		Status string
		Labels map[string]string
	}
}

// RuleFile returns the groups of a PrometheusRule in alerts/ as a plain rule file.
func RuleFile(t T, path string) string {
	var rule struct{ Spec Object }
	Check(t, yaml.Unmarshal(Must(os.ReadFile(path))(t), &rule))
	return string(toYAML(rule.Spec))
}

// RulePaths lists the PrometheusRule files.
func RulePaths(t T) []string { return Must(filepath.Glob(Path("alerts", "*.rules.yaml")))(t) }

// StartMonitoring scrapes exporters every second.
func StartMonitoring(t T, exporters ...*Daemon) *Monitoring {
	m := &Monitoring{t: t}
	dir := TempDir(t)
	alertmanager := m.startAlertmanager(dir)
	// Warnings still wait longer than criticals, so that these can inhibit them.
	critical := regexp.MustCompile(`(?m)^( *)for: (30s|1m)$`)
	longer := regexp.MustCompile(`(?m)^( *)for: \d+m$`)
	for _, path := range RulePaths(t) {
		rules := strings.ReplaceAll(RuleFile(t, path), "RUNBOOK_BASE_URL", exporters[0].URL("/runbooks"))
		WriteFile(t, dir, filepath.Base(path),
			longer.ReplaceAllString(critical.ReplaceAllString(rules, "${1}for: 1s"), "${1}for: 6s"))
	}
	var targets []Object
	for _, d := range exporters {
		labels := Object{"cluster": "lab"}
		if d.Cluster != "" {
			labels = Object{"cluster": d.Cluster, "instance": "the-same"} // as two clusters' pods can have one address
		}
		targets = append(targets, Object{"targets": []string{d.Address}, "labels": labels})
	}
	config := WriteFile(t, dir, "prometheus.yml", fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: ["*.rules.yaml"]
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
scrape_configs: [{job_name: cozystack-exporter, static_configs: %s}]
`, alertmanager, Must(json.Marshal(targets))(t)))
	m.PrometheusURL = m.startServer(dir, "prometheus", "--config.file="+config,
		"--storage.tsdb.path="+filepath.Join(dir, "tsdb"))
	return m
}

func (m *Monitoring) startServer(dir, name string, args ...string) (base string) {
	address := FreeAddress(m.t)
	serve(m.t, Command(name, append(args, listenFlag+address)...), filepath.Join(dir, name+".log")).await(m.t,
		func() error {
			_, err := Fetch("http://" + address + "/-/ready")
			return err
		})
	return "http://" + address
}

func (m *Monitoring) startAlertmanager(dir string) (address string) {
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var n Notification
		if json.NewDecoder(r.Body).Decode(&n) == nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.notifications = append(m.notifications, n)
		}
	}))
	m.t.Cleanup(webhook.Close)
	shipped := Must(os.ReadFile(Path("alerts", "alertmanager.yaml")))(m.t)
	config := YAML("%s", regexp.MustCompile(`(group_wait|group_interval): \w+`).ReplaceAllString(string(shipped),
		"$1: 2s"))
	for _, receiver := range config["receivers"].([]any) {
		if receiver := receiver.(Object); receiver["name"] != "cozystack-silent" {
			receiver["webhook_configs"] = []any{Object{"url": webhook.URL}}
		}
	}
	m.AlertmanagerURL = m.startServer(dir, "prometheus-alertmanager",
		"--config.file="+WriteFile(m.t, dir, "alertmanager.yml", string(toYAML(config))),
		"--storage.path="+filepath.Join(dir, "alerts"), "--cluster.listen-address=")
	return strings.TrimPrefix(m.AlertmanagerURL, "http://")
}

// Notifications returns all that the webhook has received.
func (m *Monitoring) Notifications() []Notification {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.notifications)
}

// Query returns the labels of each series that a PromQL expression yields now.
func (m *Monitoring) Query(expression string) []map[string]string {
	m.t.Helper()
	var response struct {
		Data struct {
			Result []struct{ Metric map[string]string }
		}
	}
	body := Must(Fetch(m.PrometheusURL + "/api/v1/query?query=" + url.QueryEscape(expression)))(m.t)
	Check(m.t, json.Unmarshal([]byte(body), &response))
	var series []map[string]string
	for _, result := range response.Data.Result {
		series = append(series, result.Metric)
	}
	return series
}
