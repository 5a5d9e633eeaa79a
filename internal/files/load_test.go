package files

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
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
		"YAML":         release,
		"JSON":         asJSON,
		"a JSON array": "[" + asJSON + "]",
		"a table":      releaseTable,
		"a List":       "apiVersion: v1\nitems:\n- " + prefixed("  ", release)[2:] + "kind: List\n",
		"a typed list": `{"kind": "HelmReleaseList", "apiVersion": "helm.toolkit.fluxcd.io/v2", "items": [{` +
			strings.SplitAfter(asJSON, `"HelmRelease",`)[1] + "]}",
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
		"clean":  func(s string) string { return s },
		"CRLF":   func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":    func(s string) string { return "\ufeff" + s },
		"prompt": func(s string) string { return "me@host:~$ kubectl get hr -A\n" + s + "\nme@host:~$ " },
		"fence":  func(s string) string { return "Here it is:\n```yaml\n" + s + "\n```\nThanks!" },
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
	for _, c := range [][2]string{
		{"", "found no Kubernetes objects"},
		{"NAME AGE READY STATUS\napps 3d True Applied revision: main\n", "found no Kubernetes objects"},
		{"\x00\x01\x02", "neither a .tgz archive nor text"},
		{"\n\n" + asJSON[:100], "line 3: it is cut off"},
		{"apiVersion: v1\nitems:\n- " + prefixed("  ", release)[2:], "it is cut off"},
		{whole[:len(whole)-4], "truncated"},
		{whole[:len(whole)/2], "truncated"},
		{aliases, "aliases"},
		{archive(map[string]string{"hr.yaml": release, "a.yaml": aliases}), "aliases"},
		{archive(map[string]string{"zeros.log": strings.Repeat("\x00", 2*ratioFrom)}), "bomb"},
	} {
		if _, err := load(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestAFolderReportsItsDamageAndRefusesALoop(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"hr.yaml":  release,
		"cut.json": asJSON[:100],
		"pod.log":  asJSON[:100],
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
		f.Add(content)
	}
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
