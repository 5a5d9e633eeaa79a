package report

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cozystack-exporter/internal/finding"
)

func TestTheFirstMatchDecidesTheExitStatus(t *testing.T) {
	for _, c := range []struct {
		states []string
		check  finding.Check
		exit   int
	}{
		{[]string{OK, Absent}, "", 0},
		{[]string{OK}, finding.UpgradeHazard, 0},
		{[]string{OK}, finding.OVNMemberDown, 1},
		{[]string{OK, Failed}, finding.OVNQuorumLost, 2},
		{[]string{OK, Failed}, finding.OVNMemberDown, 3},
		{[]string{Absent, Absent}, "", 3},
	} {
		r := Report{Collectors: map[string]Collector{}}
		for i, state := range c.states {
			r.Collectors[strconv.Itoa(i)] = Collector{State: state}
		}
		if c.check != "" {
			r.Findings = append(r.Findings, finding.New(c.check, nil, ""))
		}
		if r.Finish(); r.ExitStatus() != c.exit {
			t.Errorf("%+v: %d", c, r.ExitStatus())
		}
	}
}

func TestColourAddsNothingButColour(t *testing.T) {
	r := Report{Collectors: map[string]Collector{"ovn": {State: OK}}}
	r.Findings = append(r.Findings, finding.New(finding.OVNMemberDown, finding.Labels{"member": "a\x1b[2J"}, "b\x1b[2J", finding.Advice("c\x1b[2J")))
	r.Finish()
	var plain, coloured strings.Builder
	if err := errors.Join(r.WriteText(&plain, false), r.WriteText(&coloured, true)); err != nil {
		t.Fatal(err)
	}
	stripped := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured.String(), "")
	if stripped != plain.String() || stripped == coloured.String() || strings.Contains(stripped, "\x1b") {
		t.Errorf("%q\n%q", &plain, &coloured)
	}
}
