package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"cozystack-exporter/internal/golden"
	"cozystack-exporter/test/lab"
)

func TestTheJSONIsCurrent(t *testing.T) {
	for name, b := range dashboards() {
		golden.Check(t, name, string(lab.Must(render(b))(t)))
	}
}

type source struct{ UID string }

type variable struct {
	Name, Type, Query, AllValue string
	Multi                       bool
	Refresh                     int
	Datasource                  source
}

type parsedPanel struct {
	Type, Title, Description string
	Datasource               source
	FieldConfig              struct{ Defaults struct{ Unit string } }
	GridPos                  struct{ Y int }
	Targets                  []struct {
		Expr       string
		Datasource source
	}
}

// These are the rules of Grafana's dashboard-linter. That each query parses and
// returns data is tested on a real Prometheus, in test/e2e.
func TestTheLintersRules(t *testing.T) {
	for name := range dashboards() {
		var d struct {
			Editable   *bool
			Templating struct{ List []variable }
			Panels     []parsedPanel
		}
		lab.Check(t, json.Unmarshal(lab.Must(os.ReadFile(name))(t), &d))
		if d.Editable == nil || *d.Editable {
			t.Errorf("%s is editable", name)
		}
		lintVariables(t, d.Templating.List)
		for _, p := range d.Panels {
			if p.Type != "row" {
				lintPanel(t, p)
			}
		}
	}
}

func lintVariables(t *testing.T, variables []variable) {
	var names []string
	for _, v := range variables {
		names = append(names, v.Type+" "+v.Name)
		if v.Type == "query" &&
			(v.Refresh != 2 || v.Datasource.UID != "${datasource}" ||
				(v.Name != "cluster" && (!v.Multi || v.AllValue != ".+"))) {
			t.Errorf("%+v", v)
		}
	}
	if strings.Join(names, ", ") != "datasource datasource, query cluster, query job, query instance" ||
		variables[0].Query != "prometheus" {
		t.Errorf("%+v", variables)
	}
}

func lintPanel(t *testing.T, p parsedPanel) {
	if p.Title == "" || p.Description == "" || p.FieldConfig.Defaults.Unit == "" || len(p.Targets) == 0 ||
		p.Datasource.UID != "${datasource}" ||
		(p.GridPos.Y == 0) != (p.Type == "stat") {
		t.Errorf("%+v", p)
	}
	reference := lab.ReadFile(t, "../docs/metrics.md")
	for _, target := range p.Targets {
		for _, s := range regexp.MustCompile(`(\w+\()?(cozystack_\w+)(\{.*?\})?(\[.*?\])?`).FindAllStringSubmatch(
			target.Expr, -1) {
			function := s[1]
			metric := s[2]
			matchers := s[3]
			window := s[4]
			rated := (function == "increase(" || function == "rate(") && window == "[$__rate_interval]"
			if !strings.Contains(matchers, `job=~"$job", instance=~"$instance"`) ||
				rated != strings.HasSuffix(metric, "_total") ||
				!strings.Contains(reference, "`"+metric+"`") || target.Datasource != p.Datasource {
				t.Errorf("%s: %s", p.Title, s[0])
			}
		}
	}
}
