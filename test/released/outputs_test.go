package released

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cozystack-exporter/internal/golden"
	"cozystack-exporter/test/lab"
)

// input is a file in testdata, and the flags that it is judged with.
type input struct {
	file  string
	flags []string
}

func inputs() []input {
	return []input{
		{file: "healthy.txt"},
		{file: "no-quorum.txt"},
		{file: "stale-server.txt"},
		{file: "troubled.yaml", flags: []string{"--messages", "--accept=testdata/accept.yaml"}},
	}
}

func (in input) judge(t *testing.T, format string) lab.Result {
	args := append([]string{"--from-file=testdata/" + in.file, "--output=" + format}, in.flags...)
	return lab.Run(t, exporter().Command(args...))
}

// withoutClock gives a fixed value to all that depends on the moment of the run, or on the build.
func withoutClock(output string) string {
	for _, rule := range []struct{ pattern, replacement string }{
		{`("generated_at": )"[^"]+"`, `$1"2026-03-01T12:00:00Z"`},
		{`("age_seconds": )[\d.]+`, `${1}0`},
		{`(_(?:duration|timestamp)_seconds\{collector="\w+"\}) \S+`, `$1 0`},
		{`(_build_info)\{.*\}`, `$1`},
	} {
		output = regexp.MustCompile(rule.pattern).ReplaceAllString(output, rule.replacement)
	}
	return output
}

// A change of these outputs is a change for users. After one that is meant, run with -update and read the diff.
func TestTheOutputsAreAsRecorded(t *testing.T) {
	for _, in := range inputs() {
		name := filepath.Join("testdata", strings.TrimSuffix(in.file, filepath.Ext(in.file)))
		golden.Check(t, name+".json", withoutClock(in.judge(t, "json").Stdout))
		golden.Check(t, name+".prom", withoutClock(in.judge(t, "prometheus").Stdout))
	}
}
