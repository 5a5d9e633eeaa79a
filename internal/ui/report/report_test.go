package report

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/internal/check"
)

func TestTheFirstMatchDecidesTheExitStatus(t *testing.T) {
	for _, c := range []struct {
		states []string
		check  check.Name
		exit   int
		failOn check.Severity
	}{
		{[]string{OK, Absent}, "", 0, ""},
		{[]string{OK}, check.UpgradeHazard, 0, ""},
		{[]string{OK}, check.OVNMemberDown, 1, ""},
		{[]string{OK, Failed}, check.OVNQuorumLost, 2, ""},
		{[]string{OK, Failed}, check.OVNMemberDown, 3, ""},
		{[]string{OK}, check.OVNMemberDown, 0, check.Critical},
		{[]string{OK}, check.OVNQuorumLost, 2, check.Critical},
		{[]string{OK, Failed}, check.OVNMemberDown, 3, check.Critical},
		{[]string{OK}, check.UpgradeHazard, 1, check.Informational},
		{[]string{OK}, "", 0, check.Informational},
		{[]string{Absent, Absent}, "", 3, ""},
	} {
		r := Report{Collectors: map[string]Collector{}}
		for i, state := range c.states {
			r.Collectors[strconv.Itoa(i)] = Collector{State: state}
		}
		if c.check != "" {
			r.Findings = append(r.Findings, check.New(c.check, nil, ""))
		}
		r.Finish(Policy{FailOn: c.failOn}, time.Time{})
		if r.ExitStatus() != c.exit {
			t.Errorf("%+v: %d", c, r.ExitStatus())
		}
	}
}

func TestColourAddsNothingButColour(t *testing.T) {
	r := Report{Collectors: map[string]Collector{"ovn": {State: OK}}}
	r.Findings = append(r.Findings,
		check.New(check.OVNMemberDown, check.Labels{"member": "a\x1b[2J"}, "b\x1b[2J", check.Advice("c\x1b[2J")))
	r.Finish(Policy{}, time.Time{})
	var plain, coloured strings.Builder
	if err := errors.Join(r.WriteText(&plain, false), r.WriteText(&coloured, true)); err != nil {
		t.Fatal(err)
	}
	stripped := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured.String(), "")
	if stripped != plain.String() || stripped == coloured.String() || strings.Contains(stripped, "\x1b") {
		t.Errorf("%q\n%q", &plain, &coloured)
	}
}

func TestTheHeadlineSaysWhatOKLeavesOut(t *testing.T) {
	r := Report{Collectors: map[string]Collector{
		"tenants": {State: OK, NotJudged: 2}, "flux": {State: OK, InProgress: map[string]int{"release": 3}},
		"network": {State: Absent, Unchecked: []string{"network"}}, "platform": {State: Absent},
	}}
	r.Finish(Policy{}, time.Time{})
	if r.Headline != "OK, but 2 objects not judged, 3 releases in progress, network not checked" {
		t.Error(r.Headline)
	}
}

func TestManyFindingsAndOneOutageAreEachSaidOnce(t *testing.T) {
	outage := Collector{State: Failed, Error: "cannot reach the API server"}
	r := Report{Collectors: map[string]Collector{"ovn": outage, "flux": outage, "tenants": {State: OK}}}
	for i := range 231 {
		labels := check.Labels{"tenant_namespace": strconv.Itoa(i), "check": []string{"values", "output"}[i%2]}
		r.Findings = append(r.Findings, check.New(check.TenantHashDrift, labels, "It drifted.", check.Command("true")))
	}
	r.Finish(Policy{}, time.Time{})
	var text, page strings.Builder
	if err := errors.Join(r.WriteText(&text, false), NewPage(PageLinks{}).Write(&page, &r)); err != nil {
		t.Fatal(err)
	}
	if strings.Count(text.String(), "\n") > 100 || !strings.Contains(text.String(), "111 more, for values") ||
		!strings.Contains(text.String(), "tenants    warning") {
		t.Error(&text)
	}
	if strings.Count(text.String()+page.String(), outage.Error) != 2 ||
		strings.Count(page.String(), `<details id="n`) != 2 {
		t.Error(&text, &page)
	}
}
