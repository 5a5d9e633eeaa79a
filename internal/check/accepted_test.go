package check

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestVersion1StaysReadable(t *testing.T) {
	stored, err := os.ReadFile("testdata/accepted-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	findings := []Finding{
		New(TenantHashDrift, Labels{"tenant_namespace": "tenant-old-1"}, ""),
		New(TenantHashDrift, Labels{"tenant_namespace": "x-tenant-old"}, ""),
		New(ComponentVersionSkew, nil, ""),
		New(HelmReleaseStuck, Labels{"release_namespace": "tenant-lab", "release": "redis-test", "cause": "other"}, ""),
	}
	for _, content := range []string{string(stored), "\ufeff" + strings.ReplaceAll(string(stored), "\n", "\r\n"),
		"---\n" + string(stored) + "---\n"} {
		entries, err := ReadAcceptances(strings.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		for moment, want := range map[string]int{
			"2027-01-31T15:59:59Z": 3,
			"2027-01-31T16:00:00Z": 2,
			"2027-01-31T23:59:59Z": 2,
			"2027-02-01T00:00:00Z": 1,
		} {
			now, _ := time.Parse(time.RFC3339, moment)
			open, accepted, notes := Accept(entries, findings, now)
			if len(accepted) != want || len(open) != len(findings)-want ||
				strings.Count(strings.Join(notes, ""), "expired") != 3-want {
				t.Errorf("at %s: %v, %q", moment, accepted, notes)
			}
		}
		if _, accepted, notes := Accept(entries, findings[2:],
			time.Time{}); accepted[0].Reason != "One component is pinned on purpose." ||
			!strings.Contains(notes[0], "line") {
			t.Errorf("%v, %q", accepted, notes)
		}
	}
}

func TestAFileOfAcceptedFindingsIsRightOrNamesTheLine(t *testing.T) {
	const start = "version: 1\naccept:\n- check: TenantHashDrift\n"
	for content, want := range map[string]string{
		"": "", "# none yet\n": "", "version: 1\n": "", "version: 1\naccept:\n": "", "version: 1\naccept: []\n": "",
		"accept: []\n":               "line 1: the file must say version: 1",
		"```yaml\nversion: 1\n```\n": "line 1",
		"version: 2\n":               "line 1: the file must say version: 1",
		"version: 1\naccept:\n- check: TenantDrift\n": "line 3: unknown check",
		start:                   "line 3: the entry for TenantHashDrift needs a reason",
		start + "  raeson: x\n": `line 4: unknown field "raeson"`,
		start + "  reason: x\n  labels: {tennat: a}\n": `line 5: unknown label "tennat"`,
		start + "  reason: x\n  until: 31.01.2027\n":   "line 5: until must be a date",
		start + "  reason: x\n  check: OVNLinkDown\n":  "line 5: check is given twice",
		start + "  reason: x\n---\n" + start:           "line 5: a second document",
		start + "  reason: [\n":                        "line 4",
		strings.Repeat("#", 2<<20):                     "1 MiB",
	} {
		entries, err := ReadAcceptances(strings.NewReader(content))
		if len(entries) > 0 || (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%.80q: got %v, want %q", content, err, want)
		}
	}
}

// FuzzAcceptances holds that no file yields an entry without a known check and a reason.
func FuzzAcceptances(f *testing.F) {
	stored, _ := os.ReadFile("testdata/accepted-v1.yaml")
	f.Add(string(stored))
	f.Fuzz(func(t *testing.T, content string) {
		entries, _ := ReadAcceptances(strings.NewReader(content))
		for _, e := range entries {
			if _, known := Lookup(e.check); !known || e.reason == "" {
				t.Errorf("%+v", e)
			}
		}
	})
}
