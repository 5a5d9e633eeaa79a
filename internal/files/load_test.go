package files

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
  namespace: shop
  generation: 2
status:
  conditions:
  - type: Ready
    status: "False"
    message: dependency 'shop/db' is not ready
    lastTransitionTime: "2026-03-01T10:00:00Z"
`
	asJSON = `{"apiVersion": "helm.toolkit.fluxcd.io/v2beta1", "kind": "HelmRelease",
  "metadata": {"name": "web", "namespace": "shop"},
"status": {"conditions": [{"type": "Ready", "status": "False", "message": "dependency 'shop/db' is not ready"}]}}`
	releaseTable = `NAMESPACE   NAME   AGE    READY   STATUS
shop        db     3d4h   True    Helm install succeeded for release shop/db.v1 with chart db@1.0.0
shop        web    12m    False   dependency 'shop/db' is not ready
`
	described = `Name:         web
Namespace:    shop
Labels:       app=web
              tier=front
Annotations:  note:
                Status: fine
API Version:  helm.toolkit.fluxcd.io/v2
Kind:         HelmRelease
Metadata:
  Generation:  2
Spec:
  Depends On:
    Name:       db
    Name:       cache
    Namespace:  other
  Values:
    Config:  first line
Kind: second line
    Password:  hunter2
Status:
  Conditions:
    Message:  Helm upgrade failed: 1 error occurred:
    * Reason: timed out

    Reason:   UpgradeFailed
    Status:   False
    Type:     Released
    Message:  dependency 'shop/db' is not ready
    Reason:   DependencyNotReady
    Status:   False
    Type:     Ready
  Observed Generation:  2
Events:                 <none>
`
	fluxTable = "NAMESPACE\tNAME\tREVISION\tSUSPENDED\tREADY\tMESSAGE\n" +
		"shop     \tdb  \t1.0.0   \tFalse    \tTrue \tHelm install succeeded for release shop/db.v1\n" +
		"shop     \tweb \t        \tFalse    \tFalse\tdependency 'shop/db' is not ready\n"
	oldFluxTable = `NAME  READY  MESSAGE                            REVISION  SUSPENDED
db    True   Release reconciliation succeeded   1.0.0     False
web   False  dependency 'shop/db' is not ready  2.0.1     False
`
	onlyWeb = "shop/web False dependency 'shop/db' is not ready"
)

func load(content string) (*Cluster, error) {
	return Load([]string{"-"}, strings.NewReader(content), time.Time{})
}

// notReady spells the releases that are not Ready.
func notReady(t *testing.T, c *Cluster) string {
	var lines []string
	_ = c.Visit(t.Context(), helm.Releases(), func(o *kube.Object) {
		status, _ := kube.Decode[map[string]helm.Conditions](o.Status)
		if ready := status["conditions"].Get("Ready"); ready.Status != "True" {
			lines = append(lines, fmt.Sprint(o.Key(), " ", ready.Status, " ", ready.Message))
		}
	})
	return strings.Join(lines, "\n")
}

func prefixed(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}

func archive(files map[string]string) string {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))})
		_, _ = writer.Write([]byte(files[name]))
	}
	_ = writer.Close()
	_ = zipper.Close()
	return packed.String()
}

func savedForms() map[string]string {
	rows := strings.SplitAfter(releaseTable, "\n")
	older := strings.NewReplacer("generation: 2", "generation: 1", "is not ready", "is older").Replace(release)
	return map[string]string{
		"YAML":                     release,
		"JSON":                     asJSON,
		"JSON with its spec first": `{"spec": {"a": "` + strings.Repeat("x", startSize) + `"}, ` + asJSON[1:],
		"a JSON array":             "[" + asJSON + "]",
		"a table":                  releaseTable,
		"a List":                   "apiVersion: v1\nitems:\n- " + prefixed("  ", release)[2:] + "kind: List\n",
		"a typed list": `{"kind": "HelmReleaseList", "apiVersion": "helm.toolkit.fluxcd.io/v2", "items": [{` +
			strings.SplitAfter(asJSON, `"HelmRelease",`)[1] + "]}",
		"a long list": "kind: List\napiVersion: v1\nitems:\n  - " + prefixed("    ", release)[4:] +
			"    data: {a: " + strings.Repeat("x", wholeYAML) + "}\nmetadata: {}\n",
		"one line": "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: " +
			"web, namespace: shop}, " +
			`status: {conditions: [{type: Ready, status: "False", message: "dependency 'shop/db' is not ready"}]}}` +
			"\n",
		"describe":                    described,
		"describe without its Events": strings.Split(described, "Events:")[0],
		"flux get":                    fluxTable,
		"flux get, grep False":        strings.SplitAfter(fluxTable, "\n")[2],
		"an old flux get":             oldFluxTable,
		"flux get all": "NAME REVISION SUSPENDED READY MESSAGE\n" +
			"kustomization/apps False False dependency 'a/b' is not ready\n" +
			"helmrelease/db 1.0.0 False True fine\nhelmrelease/web False False dependency 'shop/db' is not ready\n",
		"twice":             release + "---\n" + older,
		"twice with no ---": older + release,
		"a row and YAML":    strings.ReplaceAll(releaseTable, "is not ready", "is a row") + release,
		"no header":         rows[1] + rows[2],
		"grep -v True":      rows[0] + rows[2],
		"no namespace":      strings.NewReplacer("NAMESPACE", "", "shop  ", "").Replace(releaseTable),
	}
}

func TestEveryWayOfSavingGivesTheSameObjects(t *testing.T) {
	ways := map[string]func(string) string{
		"clean":       func(s string) string { return s },
		"CRLF":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":         func(s string) string { return "\ufeff" + s },
		"prompt":      func(s string) string { return "me@host:~$ kubectl get hr -A\n" + s + "\nme@host:~$ " },
		"fence":       func(s string) string { return "Here it is:\n```yaml\n" + s + "\n```\nThanks!" },
		"quote":       func(s string) string { return prefixed("> ", s) },
		"blank lines": func(s string) string { return strings.ReplaceAll(s, "\n", "\n\n") },
		"colour": func(s string) string {
			return strings.ReplaceAll(s, "False", "\x1b[01;31m\x1b[KFalse\x1b[m\x1b[K")
		},
		"indent": func(s string) string { return prefixed("    ", s) },
		"bundle": func(s string) string { return archive(map[string]string{"r/flux/hr.txt": s, "r/pod.log": "noise"}) },
		"UTF-16": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		},
	}
	for form, content := range savedForms() {
		for way, save := range ways {
			if c, err := load(save(content)); err != nil || notReady(t, c) != onlyWeb {
				t.Errorf("%s, %s: %v", form, way, err)
			}
		}
	}
}

func TestOnlyAWholeListShowsThatAReleaseDoesNotExist(t *testing.T) {
	for content, want := range map[string]bool{
		releaseTable:                 true,
		savedForms()["grep -v True"]: false,
		archive(map[string]string{"flux/helmreleases/shop/web/hr.yaml": release}): false,
	} {
		if c, err := load(content); err != nil || c.Holds(helm.Releases(), "shop") != want {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestTheTimeComesFromTheFiles(t *testing.T) {
	if c, err := load(release); err != nil || !c.Now().Equal(kube.Time("2026-03-01T10:00:00Z")) {
		t.Errorf("%v, %v", c, err)
	}
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	aliases := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\na0: &a0 [" + strings.Repeat("x", 1000) + "]\n"
	for i := range 12 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	whole := archive(map[string]string{"hr.yaml": release})
	unzipped, _ := gzip.NewReader(strings.NewReader(whole))
	plain, _ := io.ReadAll(unzipped)
	plainTar := string(plain)
	for _, c := range [][2]string{
		{"", "found no Kubernetes objects"},
		{"NAME AGE READY STATUS\napps 3d True Applied revision: main\n", "found no Kubernetes objects"},
		{"\x00\x01\x02", "neither a .tgz archive nor text"},
		{"\n\n" + asJSON[:100], "line 3: it is cut off"},
		{"apiVersion: v1\nitems:\n- " + prefixed("  ", release)[2:], "it is cut off"},
		{whole[:len(whole)-4], "truncated"},
		{whole[:len(whole)/2], "truncated"},
		{plainTar[:2*tarBlock], "ends between two files"},
		{strings.Split(described, "  Observed")[0], "it is cut off"},
		{"Error from server (Forbidden): helmreleases is forbidden\n", "a read that failed"},
		{`{"kind": "Status", "apiVersion": "v1", "status": "Failure"}`, "a read that failed"},
		{strings.Repeat("\n", maxOtherLines+1), "limit of 500000 lines"},
		{strings.Repeat("a b 1d True Helm is done\n", maxObjects+1), "limit of 100000 objects and rows"},
		{release + "data: [" + strings.Repeat("1,", maxValues) + "]\n", "lines and values"},
		{`{"kind": "A", "data": "` + strings.Repeat("x", 2*maxDocument) + `"}`, "limit of 8 MiB"},
		{strings.Repeat(`{"items":[`, 4000) + strings.Repeat("]}", 4000), "nested"},
		{archive(map[string]string{"a": archive(map[string]string{"b": archive(map[string]string{"c": whole})})}),
			"nested"},
		{release + "data: &a [*a]\n", "aliases"},
		{aliases, "aliases"},
		{archive(map[string]string{"hr.yaml": release, "a.yaml": aliases}), "aliases"},
		{archive(map[string]string{"logs-zeros.txt": strings.Repeat("\x00", 2*ratioFrom)}), "bomb"},
	} {
		if _, err := load(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestAFolderReportsItsDamageAndRefusesALoop(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"hr.yaml":       release,
		"cut.json":      asJSON[:100],
		"logs-main.txt": asJSON[:100],
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := Load([]string{dir}, nil, time.Time{})
	if err != nil || notReady(t, c) != onlyWeb || len(c.Unusable()) != 1 ||
		!strings.Contains(c.Unusable()[0].Detail, "cut.json") {
		t.Fatalf("%+v, %v", c, err)
	}
	if err := os.Symlink(dir, filepath.Join(dir, "again")); err != nil {
		t.Fatal(err)
	}
	if _, err := Load([]string{dir}, nil, time.Time{}); err == nil || !strings.Contains(err.Error(), "loop") {
		t.Error(err)
	}
}

// FuzzFiles holds that any input is refused, or gives objects with names, and the same ones with CRLF.
func FuzzFiles(f *testing.F) {
	for _, content := range savedForms() {
		f.Add(content[:min(len(content), 4096)])
	}
	f.Add(otherTables)
	f.Add(archive(map[string]string{"hr.yaml": release}))
	f.Fuzz(func(t *testing.T, content string) {
		c, err := load(content)
		if err != nil {
			return
		}
		_ = c.Visit(t.Context(), helm.Releases(), func(o *kube.Object) {
			if o.Metadata.Name == "" {
				t.Error("an object has no name")
			}
		})
		if utf8.ValidString(content) && !strings.ContainsAny(content, "\r\x00\x1b") {
			if other, err := load(strings.ReplaceAll(content, "\n", "\r\n")); err != nil ||
				notReady(t, other) != notReady(t, c) {
				t.Errorf("CRLF changes the result: %v", err)
			}
		}
	})
}
