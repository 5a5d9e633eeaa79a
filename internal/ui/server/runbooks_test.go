package server

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/ui/report"
)

func TestALabelReachesTheShellAsText(t *testing.T) {
	for _, value := range []string{"plain", "", "a b", "'; echo no #", "$(echo no)", "`echo no`", "x\n```\n# no",
		"\x1b[2J"} {
		script := fillIn([]byte("ns=kept member=POD\nprintf '%s|%s' \"$ns\" \"$member\""),
			url.Values{"member": {value}})
		if out, err := exec.Command("bash", "-c", string(script)).Output(); err != nil || string(out) != "kept|"+value {
			t.Errorf("%q gave %q, %v", script, out, err)
		}
	}
}

func TestARunbookShowsItsFindingsAndSpeaksOfTheirCluster(t *testing.T) {
	down := func(db, member string) check.Finding {
		return check.New(check.OVNMemberDown, check.Labels{"db": db, "member": member}, member+" is down.",
			check.Command("mend %s", member))
	}
	mux := http.NewServeMux()
	mux.Handle("/runbooks/{page...}", runbookHandler{
		page: report.NewPage(report.PageLinks{}),
		findings: func() []check.Finding {
			return []check.Finding{down("nb", "first"), down("sb", "second"), check.New(check.OVNLinkDown, nil, "Cut.")}
		},
		options: Options{OVNNamespace: "kube-system", KubectlFlags: []string{"--context=prod"}},
	})
	for path, phrases := range map[string][]string{
		"OVNMemberDown": {"ns=kube-system db=nb member=first", "mend first", "mend second"},
		"OVNMemberDown?db=sb": {"db=sb member=second", `href="OVNStorageFailed.md?db=sb"`,
			"kubectl --context=prod get nodes"},
		"OVNStorageFailed": {"db=DB", "no such finding now"},
		"UpgradeHazard":    {"cozystack-exporter --context=prod --once"},
	} {
		response := httptest.NewRecorder()
		mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/runbooks/"+path, nil))
		page := response.Body.String()
		for _, phrase := range phrases {
			if !strings.Contains(page, phrase) {
				t.Errorf("%s lacks %q", path, phrase)
			}
		}
		if strings.Contains(page, "Cut.") ||
			strings.Count(page, "kubectl ") != strings.Count(page, "kubectl --context=prod") {
			t.Errorf("%s has another check's finding, or a kubectl without the context", path)
		}
	}
}
