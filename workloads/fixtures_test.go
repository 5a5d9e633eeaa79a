package workloads

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/internal/cause"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

var (
	now = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	// In a fixture, @5m stands for the time five minutes ago.
	agoPattern = regexp.MustCompile(`@\w+`)
)

func object(apiVersion, kind, key, metadata, rest string) string {
	namespace, name, namespaced := strings.Cut(key, "/")
	if !namespaced {
		namespace, name = "", key
	}
	if !strings.Contains(metadata, "creationTimestamp") {
		metadata = "creationTimestamp: @100h, " + metadata
	}
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {namespace: %q, name: %s, uid: %[4]s, %s}\n%s\n",
		apiVersion, kind, namespace, name, metadata, strings.ReplaceAll(rest, "\t", " "))
}

func nodeIs(name, ready, since, spec string) string {
	return object("v1", "Node", name, "",
		fmt.Sprintf("spec: {%s}\nstatus: {conditions: [{type: Ready, status: %q, lastTransitionTime: %s}]}",
			spec, ready, since))
}

// The statuses of pods.
const (
	serving = `phase: Running, conditions: [{type: Ready, status: "True", lastTransitionTime: @50h}]`
	loop    = `restartCount: 5, lastState: {terminated: {exitCode: 1, startedAt: @2m, finishedAt: ` +
		`@1m, message: hunter2}}`
)

func unready(since, container string) string {
	return fmt.Sprintf(`phase: Running, conditions: [{type: Ready, status: "False", lastTransitionTime: %s}],
		containerStatuses: [{name: main, %s}]`, since, container)
}

func waiting(since, reason string) string {
	return strings.Replace(unready(since, "state: {waiting: {reason: "+reason+", message: hunter2}}"),
		"Running", "Pending", 1)
}

func unscheduled(since string) string {
	return `phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable,
		message: hunter2, lastTransitionTime: ` + since + `}]`
}

// podOf is a pod of an owner, given as KIND/NAME. It has the label app, with the first word of its name.
func podOf(key, owner, metadata, spec, status string) string {
	kind, name, _ := strings.Cut(owner, "/")
	_, app, _ := strings.Cut(key, "/")
	app, _, _ = strings.Cut(app, "-")
	if !strings.Contains(metadata, "labels") {
		metadata = "labels: {app: " + app + "}, " + metadata
	}
	return object("v1", "Pod", key, fmt.Sprintf("ownerReferences: [{kind: %s, name: %s}], %s", kind, name, metadata),
		fmt.Sprintf("spec: {%s}\nstatus: {%s}", spec, status))
}

func appLabels(kind, name string) string {
	return fmt.Sprintf("app: %[4]s, %[1]s: %[3]s, %[2]s: %[4]s", helm.KindLabel, helm.NameLabel, kind, name)
}

// monitorOf selects the pods with the label app of its name.
func monitorOf(key, kind string, replicas int, status string) string {
	_, name, _ := strings.Cut(key, "/")
	return object("cozystack.io/v1alpha1", "WorkloadMonitor", key, "labels: {"+appLabels(kind, name)+"}",
		fmt.Sprintf("spec: {type: %s, replicas: %d, selector: {app: %s}}\nstatus: {%s}",
			strings.ToLower(kind), replicas, name, status))
}

func controllerOf(kind, key string, replicas int, status string) string {
	_, name, _ := strings.Cut(key, "/")
	return object("apps/v1", kind, key, "", fmt.Sprintf(
		"spec: {replicas: %d, selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[2]s}}}}\n"+
			"status: {observedGeneration: 1, %s}", replicas, name, status))
}

// sourceOf reads the objects as files, beside the Ready nodes n1 and n2.
func sourceOf(t testing.TB, objects ...string) *source {
	t.Helper()
	objects = slices.Concat([]string{nodeIs("n1", "True", "@99h", ""), nodeIs("n2", "True", "@99h", "")}, objects)
	text := agoPattern.ReplaceAllStringFunc(strings.Join(objects, "---\n"), func(ago string) string {
		age, _ := time.ParseDuration(ago[1:])
		return `"` + now.Add(-age).Format(time.RFC3339) + `"`
	})
	saved, err := files.Load([]string{"-"}, strings.NewReader(text), now)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return newSource(kube.NewHub(t.Context(), saved))
}

func judged(t *testing.T, objects ...string) *domain.Verdict {
	t.Helper()
	v, err := sourceOf(t, objects...).read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	checktest.RequireSoundRemedies(t, v.Findings)
	if shown := fmt.Sprintf("%+v %+v", v.Findings, v.Facts.Applications()); strings.Contains(shown, "hunter2") {
		t.Errorf("a message is shown: %s", shown)
	}
	return v
}

// brief spells each finding as SUBJECT:CAUSE<ROOT, work in progress as ~SUBJECT, and each application that is not up.
func brief(v *domain.Verdict) string {
	subject := func(l check.Labels) string { return l["node"] + l["workload"] + l["app"] + l["stuck_namespace"] }
	findings := slices.Clone(v.Findings)
	cause.Link(findings)
	var words []string
	for _, f := range findings {
		word := strings.TrimSuffix(subject(f.Labels)+":"+f.Labels["cause"], ":")
		if f.CausedBy != nil {
			word += "<" + subject(f.CausedBy.Labels)
		} else if f.Check == check.NodeDown || len(f.Hits) > 1 {
			word += fmt.Sprintf("(%d)", len(f.Hits))
		}
		words = append(words, word)
	}
	for _, work := range v.Pending {
		words = append(words, "~"+work.Subject.Name)
	}
	for _, app := range v.Facts.Applications() {
		if app.State != check.Up {
			words = append(words, app.Name+"="+app.State)
		}
	}
	return strings.Join(words, " ")
}

type row struct {
	name, want string
	objects    []string
}

func expect(t *testing.T, rows []row) {
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			if got := brief(judged(t, r.objects...)); got != r.want {
				t.Errorf("got %q, want %q", got, r.want)
			}
		})
	}
}

func all(objects ...string) []string { return objects }
