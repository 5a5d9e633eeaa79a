package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const otherTables = `$ kubectl get packages | grep False
cozystack.velero  default  False  One or more dependencies are not ready
$ kubectl -n shop get pods | grep -v Running
web-0  0/1  CrashLoopBackOff  7 (2m ago)  3d
$ kubectl -n shop get deployments
web  0/1  1  0  3d
`

// rowOf is the row of shop/web at an age.
func rowOf(age, state string) string {
	messages := map[string]string{
		"True": "Helm upgrade succeeded", "False": "Helm upgrade failed", "Unknown": "Running 'upgrade' action",
	}
	return fmt.Sprintf("shop web %s %s %s\n", age, state, messages[state])
}

// objectOf was made on the first of March, and has had its state since noon of another day.
func objectOf(name, uid string, day int, state string) string {
	return fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {namespace: shop, name: %s, uid: %q, creationTimestamp: "2026-03-01T00:00:00Z"}
status: {conditions: [{type: Ready, status: %q, message: own, lastTransitionTime: "2026-03-%02dT12:00:00Z"}]}
`, name, uid, state, day)
}

// loadAll reads each text as a file of its own, in order.
func loadAll(texts ...string) (*Cluster, error) {
	files := map[string]string{}
	for i, text := range texts {
		files[fmt.Sprint(i, ".txt")] = text
	}
	return load(archive(files))
}

func TestTheLaterStateCountsAndAFailureStandsUntilReady(t *testing.T) {
	const row, own = "shop/web False Helm upgrade failed", "shop/web False own"
	const running = "shop/web Unknown Running 'upgrade' action"
	web := func(day int, state string) string { return objectOf("web", "", day, state) }
	for name, c := range map[string]struct {
		want  string
		texts []string
	}{
		"a retry": {row, []string{rowOf("5m", "False") + rowOf("6m", "Unknown")}},
		"a rollback": {row,
			[]string{rowOf("5m", "False") + "shop web 6m False Helm rollback to v1 succeeded"}},
		"repaired":              {"", []string{rowOf("5m", "False") + rowOf("6m", "Unknown") + rowOf("7m", "True")}},
		"a new attempt":         {running, []string{rowOf("9m", "Unknown"), rowOf("7m", "True"), rowOf("5m", "False")}},
		"the older comes last":  {row, []string{rowOf("9d", "False"), rowOf("2d", "True")}},
		"made anew":             {"", []string{rowOf("9d", "False") + rowOf("1m", "True")}},
		"a later row":           {row, []string{rowOf("20d", "False"), web(2, "True")}},
		"a later, other fault":  {row, []string{rowOf("20d", "False"), web(2, "False")}},
		"a later repair":        {"", []string{rowOf("20d", "True"), web(2, "False")}},
		"a later retry":         {own, []string{rowOf("20d", "Unknown"), web(2, "False")}},
		"an earlier row":        {"", []string{web(9, "True"), rowOf("3d", "False")}},
		"the same day":          {row, []string{rowOf("8d", "False"), web(9, "True")}},
		"the later object":      {own, []string{web(9, "False"), web(2, "True")}},
		"without its namespace": {"", []string{rowOf("5m", "False"), strings.TrimPrefix(rowOf("6m", "True"), "shop ")}},
	} {
		if saved, err := loadAll(c.texts...); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := notReady(t, saved); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTwoClustersAreRefused(t *testing.T) {
	dump := func(web, db string) string { return objectOf("web", web, 2, "True") + objectOf("db", db, 2, "True") }
	system := func(uid string) string {
		return "apiVersion: v1\nkind: Namespace\nmetadata: {name: kube-system, uid: " + uid + "}\n"
	}
	for _, c := range []struct {
		refused bool
		texts   []string
	}{
		{true, []string{dump("a", "b"), dump("c", "d")}},
		{true, []string{dump("a", "b"), dump("a", "b"), dump("c", "d")}},
		{true, []string{system("a"), system("b")}},
		{false, []string{dump("a", "b"), dump("a", "d")}},
	} {
		if _, err := loadAll(c.texts...); errors.Is(err, errTwoClusters) != c.refused {
			t.Errorf("%v: %v", c.texts, err)
		}
	}
}

func TestWhatCannotBeUsedIsNamed(t *testing.T) {
	const list, mark = "r/kubernetes/helmreleases.txt", "# " + cutMark + ": after 30s\n"
	for _, c := range []struct{ want, name, content string }{
		{"cut_off", list, mark},
		{"cut_off", list, releaseTable + mark},
		{"failed_read", list, ""},
		{"failed_read", list, "error: something new\n"},
		{"", list, "No resources found\n"},
		{"failed_read", "r/kubernetes/COLLECTION-FAILED.txt", "helmreleases: exit 1"},
		{"failed_read", "paste.txt", releaseTable + "Unable to connect to the server: EOF\n"},
		{"", "r/cert-manager/orders.txt", mark},
		{"", "paste.txt", releaseTable + "shop x 1d False Helm failed: " + mark + "shop y 1d False Helm failed\n"},
		{"", "paste.txt", "shop x 1d False Helm failed: Cluster ID: 1a2b (\n"},
		{"malformed", "a.json", `{"kind": "List", "items": [{"metadata": {"name": "a"}}]}`},
		{"malformed", "a.yaml", strings.Replace(release, `"False"`, "False", 1)},
		{"malformed", "a.tgz", archive(map[string]string{"a.yaml": release})[:60]},
		{"unread", "more.zip", "PK\x03\x04\x00"},
		{"unread", "ceph.txt", "Cluster ID: 5e1f0c2a\n"},
		{"unread", "describe.txt", strings.Repeat("noise\n", headSize) + release},
		{"", "r/kubernetes/pods/a/b/logs-main.txt", "noise"},
	} {
		saved, err := load(archive(map[string]string{"good.yaml": release, c.name: c.content}))
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		got := strings.Repeat("unread", len(saved.Unread())) + strings.Repeat("status", len(saved.StatusTexts()))
		for _, f := range saved.Unusable() {
			got += f.Labels["reason"]
		}
		if got != c.want {
			t.Errorf("%s with %.60q: got %q, want %q", c.name, c.content, got, c.want)
		}
	}
}

func TestRowsOfPodsAndPackagesNeedNoHeader(t *testing.T) {
	saved, err := load(otherTables)
	if err != nil || !strings.Contains(saved.Summary(), "(packages: 1, pods: 1)") {
		t.Fatal(saved, err)
	}
}

func TestADescriptionGivesItsListsAndNoValues(t *testing.T) {
	saved, err := load(described)
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	_ = saved.Visit(t.Context(), helm.Releases(), func(o *kube.Object) {
		status, _ := kube.Decode[helm.Status](o.Status)
		parts = []string{fmt.Sprint(o.Metadata.Labels, o.HasValues()), string(o.Spec),
			status.Condition("Released").Message}
	})
	want := []string{
		"map[app:web tier:front] false",
		`{"dependsOn":[{"name":"db"},{"name":"cache","namespace":"other"}]}`,
		"Helm upgrade failed: 1 error occurred:\n    * Reason: timed out",
	}
	if !slices.Equal(parts, want) {
		t.Errorf("%q", parts)
	}
}
