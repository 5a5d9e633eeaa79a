// Package released holds today's product to what has been released: the names
// that users rely on, and the outputs for a few inputs.
package released

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"cozystack-exporter/internal/ui/report"
	"cozystack-exporter/test/lab"
)

var (
	record = flag.Bool("record", false, "add all of today's names to the list, at a release")

	session  = &lab.Session{}
	exporter = sync.OnceValue(func() lab.Exporter { return lab.Build(session, lab.TempDir(session), false) })
)

func TestMain(m *testing.M) { session.Exit(m.Run()) }

func TestAllThatWasReleasedIsStillThere(t *testing.T) {
	released := strings.FieldsFunc(lab.ReadFile(t, "released.txt"), func(r rune) bool { return r == '\n' })
	for kind, today := range map[string][]string{
		"exit":   exitStatuses(t),
		"flag":   flags(t),
		"json":   jsonFields(t),
		"metric": metrics(t),
		"route":  routes(t),
		"rule":   rules(t),
		"value":  chartValues(t),
	} {
		if *record {
			released = append(released, prefixed(kind+" ", today)...)
		}
		requireAll(t, kind, released, today)
	}
	if *record {
		slices.Sort(released)
		lab.WriteFile(t, ".", "released.txt", strings.Join(slices.Compact(released), "\n")+"\n")
	}
}

func requireAll(t *testing.T, kind string, released, today []string) {
	listed := 0
	for _, line := range released {
		name, ofKind := strings.CutPrefix(line, kind+" ")
		if !ofKind {
			continue
		}
		listed++
		if !slices.Contains(today, name) {
			t.Errorf("released, but gone or changed: %s", line)
		}
	}
	if listed == 0 {
		t.Errorf("released.txt lists no %s", kind)
	}
}

func prefixed(prefix string, names []string) (lines []string) {
	for _, name := range names {
		lines = append(lines, prefix+name)
	}
	return lines
}

func matches(pattern, template, text string) (lines []string) {
	compiled := regexp.MustCompile(pattern)
	for _, match := range compiled.FindAllStringSubmatchIndex(text, -1) {
		lines = append(lines, strings.TrimSpace(string(compiled.ExpandString(nil, template, text, match))))
	}
	return lines
}

func exitStatuses(t *testing.T) (lines []string) {
	for _, in := range append(inputs(), input{file: "does-not-exist"}) {
		lines = append(lines, fmt.Sprintf("%d for %s", in.judge(t, "text").Exit, in.file))
	}
	return lines
}

// flags have their default, or else their placeholder.
func flags(t *testing.T) []string {
	return matches(`(?m)^ {1,6}(?:-\w, )?(--\S+)`, "$1", lab.Output(t, exporter().Command("--help")))
}

// jsonFields also reads the report's type, since some fields appear only in a daemon that has found something.
func jsonFields(t *testing.T) []string {
	fields := declaredFields("", reflect.TypeFor[report.Report]())
	for _, in := range inputs() {
		var decoded struct{ OVN any }
		lab.Check(t, json.Unmarshal([]byte(in.judge(t, "json").Stdout), &decoded))
		fields = append(fields, keysOf(".ovn", decoded.OVN)...)
	}
	return fields
}

func declaredFields(path string, t reflect.Type) (fields []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return declaredFields(path, t.Elem())
	case reflect.Slice, reflect.Map:
		return declaredFields(path+"[]", t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" {
				fields = append(fields, path+"."+name)
				fields = append(fields, declaredFields(path+"."+name, field.Type)...)
			}
		}
	}
	return fields
}

// keysOf lists the path of every key in a decoded document.
func keysOf(path string, value any) (paths []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			paths = append(paths, keysOf(path+"[]", item)...)
		}
	case lab.Object:
		for key, item := range value {
			paths = append(paths, path+"."+key)
			paths = append(paths, keysOf(path+"."+key, item)...)
		}
	}
	return paths
}

// metrics reads the manual's page, which a test of its own holds current.
func metrics(t *testing.T) []string {
	page := lab.ReadFile(t, lab.Path("docs", "metrics.md"))
	return matches("(?m)^\\| `(\\w+)` \\| (\\w+) \\| (.*?) \\|", "$1 $2 $3", page)
}

// routes are those of the manual that a daemon answers. This one has no API server.
func routes(t *testing.T) (served []string) {
	daemon := exporter().Start(t, "--kubeconfig="+lab.WriteKubeconfig(t, lab.FreeAddress(t), "{token: x}"))
	for _, route := range matches("(?m)^\\| `(/\\S*)` \\|", "$1", lab.ReadFile(t, lab.Path("docs", "usage.md"))) {
		if _, err := lab.Fetch(daemon.URL(strings.ReplaceAll(route, "<Alert>", "OVNQuorumLost"))); err == nil {
			served = append(served, route)
		}
	}
	return served
}

// rules are the recorded series, and the alerts with their severities.
func rules(t *testing.T) (lines []string) {
	for _, path := range lab.RulePaths(t) {
		var file struct {
			Groups []struct {
				Rules []struct {
					Alert, Record string
					Labels        map[string]string
				}
			}
		}
		lab.Check(t, yaml.Unmarshal([]byte(lab.RuleFile(t, path)), &file))
		for _, rule := range file.Groups[0].Rules {
			lines = append(lines, strings.TrimSpace(rule.Alert+rule.Record+" "+rule.Labels["severity"]))
		}
	}
	return lines
}

func chartValues(t *testing.T) []string {
	return keysOf("", lab.YAML("%s", lab.ReadFile(t, lab.Path("deploy", "cozystack-exporter", "values.yaml"))))
}
