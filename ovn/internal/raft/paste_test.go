package raft

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"cozystack-exporter/ovn/internal/status"

	"golang.org/x/text/encoding/unicode"
)

func readAndJudge(text string) (*Result, error) {
	answers, err := status.ReadPasted(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return JudgeSaved(answers, nil)
}

const refusal = `ovn-appctl: cannot connect to "/var/run/ovn/ovnnb_db.ctl" (Connection refused)` + "\n"

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func judgeText(text string) string {
	v, err := readAndJudge(text)
	if err != nil {
		return err.Error()
	}
	return digest(v)
}

func TestTextAsPeoplePasteIt(t *testing.T) {
	r := healthy(3)
	r.m(3).silentFor = 50000
	clean := r.text(r.m(1))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	eachLine := func(before, after string) string { return before + strings.ReplaceAll(clean, "\n", after+"\n"+before) }
	for name, text := range map[string]string{
		"clean":            clean,
		"CRLF":             eachLine("", "\r"),
		"BOM":              "\ufeff" + clean[5:],
		"UTF-16":           utf16,
		"indented":         eachLine("\t  ", " "),
		"quoted":           eachLine("> ", ""),
		"no-break spaces":  strings.ReplaceAll(clean, " ", "\u00a0"),
		"fenced":           "Here it is:\n```console\n" + clean + "```\nAny idea (please)?\n",
		"prompts":          "root@node:~# kubectl ko nb status\n" + clean + "status: ok\nroot@node:~# ",
		"commented out":    eachLine("// ", ""),
		"timestamps":       eachLine("2026-01-02T03:04:05.678Z ", ""),
		"kubectl logs":     eachLine("[pod/ovn-central-0/ovn-central] ", ""),
		"Ansible's stdout": "ok: [node] => {\n    \"stdout\": " + asJSON(clean) + "\n}",
		"Ansible's lines": "\"stdout_lines\": " +
			strings.ReplaceAll(asJSON(strings.Split(clean, "\n")), `","`, "\",\n  \""),
		"shortened UUIDs": strings.ReplaceAll(clean, "-0000-4000-8000-000000000000", "...") + r.text(r.m(2)),
		"no head":         "Address" + strings.SplitN(clean, "Address", 2)[1] + r.text(r.m(2)),
		"no first line":   clean[5:],
		"no last newline": strings.TrimSpace(clean),
		"pasted twice":    clean + clean,
		"with a follower": r.text(r.m(2)) + "\n$ next\n" + clean[5:],
		"later OVS's text": strings.NewReplacer("Role:", "Mood: calm\nRole:", "ms ago",
			"ms ago (witness) rtt=3").Replace(clean) + "Snapshots: 2\n",
	} {
		if got := judgeText(text); got != "true/0 MemberDisconnected:192.0.2.3" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWhatSavedTextCanProve(t *testing.T) {
	for name, c := range map[string]struct {
		text func(*raft) string
		want string
	}{
		"masked addresses": {func(r *raft) string {
			return regexp.MustCompile(`\[192.*?\]`).ReplaceAllString(r.text(r.m(1)), "x.x.x.x")
		}, "true/1"},
		"dots for addresses": {func(r *raft) string {
			r.m(3).silentFor = 50000
			return regexp.MustCompile(`\[192.*?\]`).ReplaceAllString(r.text(r.m(1))+r.text(r.m(2)), "...")
		}, "true/0 MemberDisconnected:server-3333"},
		"a mask that hides nothing that differs": {func(r *raft) string {
			r.retire("dead", r.m(3).address)
			return strings.ReplaceAll(r.text(r.m(1)), "192.0.2", "x.x.x")
		}, "true/0 StaleServer:dead"},
		"one view and two refusals": {func(r *raft) string {
			r.stop(r.m(2), r.m(3))
			leaderless(r.m(1))
			return "== pod/m1\n" + r.text(r.m(1)) + "== pod/m2\n" + refusal + "== pod/m3\n" + refusal
		}, "false/0 QuorumLost MemberDown:192.0.2.2 MemberDown:192.0.2.3 MemberDisconnected:192.0.2.1"},
		"one member refusing twice": {func(r *raft) string {
			leaderless(r.m(1))
			return r.text(r.m(1)) + "== pod/m2\n" + refusal + "== pod/m2\n" + refusal
		}, "?/? MemberDown:missing-replica-1 MemberDisconnected:192.0.2.1"},
		"only refusals": {func(*raft) string {
			return "== pod/m1\n" + refusal + "== pod/m2\n" + refusal
		}, "false/0 QuorumLost MemberDown:m1 MemberDown:m2"},
		"a whole output and a cut one": {func(r *raft) string {
			return r.text(r.m(1)) + r.text(r.m(2))[:200]
		}, "true/1 ObjectNotJudged"},
		"a follower alone": {func(r *raft) string { return r.text(r.m(2)) }, "true/?"},
		"the storage trailer": {func(r *raft) string {
			return r.text(r.m(1)) + "status: ovsdb error: inconsistent data\n"
		}, "true/1 StorageFailed:192.0.2.1"},
		"a leader that hears nobody": {func(r *raft) string {
			r.stop(r.m(2), r.m(3))
			return r.text(r.m(1))
		}, "false/0 QuorumLost MemberDisconnected:192.0.2.2 MemberDisconnected:192.0.2.3"},
		"a candidate alone": {func(r *raft) string {
			leaderless(r.m(2))
			return r.text(r.m(2))
		}, "?/? MemberDisconnected:192.0.2.2"},
		"a joiner alone": {func(r *raft) string {
			r.m(2).status = "joining cluster"
			r.m(2).cluster = ""
			r.m(2).leader = "unknown"
			r.m(2).lists = []*server{}
			return r.text(r.m(2))
		}, "?/? MemberNotInCluster:192.0.2.2"},
		"a server being added": {func(r *raft) string {
			r.m(1).extra = "Adding server abcd (abcd at tcp:[192.0.2.9]:6643) (adding: catchup)\n"
			return r.text(r.m(1))
		}, "true/1 MemberNotInCluster:192.0.2.9"},
		"a follower sees a rejoin": {func(r *raft) string {
			r.retire("dead", r.m(3).address)
			return r.text(r.m(2))
		}, "true/? StaleServer:dead"},
		"a rejoin, but not which is which": {func(r *raft) string {
			r.retire("dead", r.m(3).address)
			r.isolate(r.m(3))
			return r.text(r.m(2))
		}, "true/? StaleServer"},
	} {
		if got := judgeText(c.text(healthy(3))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// Text cut anywhere is refused, or has lost nothing that matters.
func TestCutTextNeverRaisesAnAlarm(t *testing.T) {
	r := healthy(3)
	for _, s := range r.servers {
		whole := r.text(s)
		for length := range len(whole) {
			if got := judgeText(whole[:length]); got != judgeText(whole) &&
				!strings.HasPrefix(got, "standard input: ") {
				t.Fatalf("%s from:\n%s", got, whole[:length])
			}
		}
	}
}

func TestUnusableTextIsRefusedWithItsCause(t *testing.T) {
	r := healthy(3)
	clean := r.text(r.m(1))
	for want, text := range map[string]string{
		"no output of":        "ovn-appctl: cannot connect",
		"limit of 1 MiB":      strings.Repeat(clean, 3000),
		"limit of 64 servers": clean + strings.Repeat("abcd (abcd at tcp:192.0.2.9:6643)\n", 70),
		`"Term:" line`:        strings.Replace(clean, "Term: 7", "Term: 99999999999999999999", 1),
		"OVN_IC_Northbound":   strings.Replace(clean, "OVN_", "OVN_IC_", 1),
		`to line 8: it is cut off or incomplete: there is no "Leader:"`: strings.Split(clean, "Leader:")[0],
	} {
		if got := judgeText(text); !strings.Contains(got, want) {
			t.Errorf("want %q in %q", want, got)
		}
	}
}

func FuzzPastedText(f *testing.F) {
	for _, s := range scenarios() {
		r := healthy(s.size)
		s.change(r)
		f.Add(r.text(r.m(1)) + r.text(r.m(s.size)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := readAndJudge(text)
		if err != nil {
			return
		}
		for _, db := range v.Databases {
			if db.FailureTolerance != nil && *db.FailureTolerance < 0 {
				t.Errorf("a negative tolerance: %s", digest(v))
			}
		}
		for _, found := range v.Findings {
			if strings.ContainsAny(found.Detail+found.Remedy, "\x1b\r\x00") || found.Detail == "" ||
				found.Remedy == "" {
				t.Errorf("%q %q", found.Detail, found.Remedy)
			}
		}
	})
}
