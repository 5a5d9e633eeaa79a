package storage

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/podexec"
	"cozystack-exporter/test/lab"
)

// runScript gives the script one line, with a shell script in place of the client.
func runScript(t testing.TB, dir, client, line string) string {
	lab.Check(t, os.Chmod(lab.WriteFile(t, dir, "linstor", "#!/bin/sh\n"+client), 0o700))
	cmd := lab.Command("bash", "-c", "PATH="+dir+":$PATH\n"+script)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(line + "\n")
	out, _ := cmd.CombinedOutput()
	return strings.TrimPrefix(string(out), "@@ ready 0\n")
}

// askScript asks a client that runs the shell script, with the noun in $6.
func askScript(t testing.TB, dir, client string) ask {
	return func(noun string) (reply podexec.Reply, err error) {
		text, exit, _ := strings.Cut(runScript(t, dir, client, "1 5 "+noun), "@@ 1 ")
		reply.Text = text
		_, err = fmt.Sscan(exit, &reply.Exit)
		return reply, err
	}
}

func TestTheScriptRefusesEveryRequestOutsideItsList(t *testing.T) {
	dir := t.TempDir()
	const client = `echo "$@" >>asked; echo '[[]]'`
	attacks := []string{"$(>ran)", "`>ran`", "1;>ran", "a[$(>ran)]", "*", "-h", "node lost n1", "resource delete",
		"node list", "snapshot", "controller", "encryption", ""}
	// Every word of the script is tried, so that a noun that is added is tried too.
	words := slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`[a-z][a-z-]+`).FindAllString(script, -1))))
	for _, word := range slices.Concat(attacks, words) {
		if answered := runScript(t, dir, client, "7 3 "+word) != ""; answered != slices.Contains(nouns(), word) {
			t.Errorf("%q: answered is %t", word, answered)
		}
	}
	for _, attack := range attacks {
		if got := runScript(t, dir, client, attack+" 3 node") +
			runScript(t, dir, client, "7 "+attack+" node"); got != "" {
			t.Errorf("%q gave %q", attack, got)
		}
	}
	asked := lab.ReadFile(t, dir+"/asked")
	onlyLists := regexp.MustCompile(`^(-m --output-version v1 --timeout 3 [a-z-]+ list\n){5}$`)
	if _, err := os.Stat(dir + "/ran"); err == nil || !onlyLists.MatchString(asked) {
		t.Errorf("the client was asked:\n%s", asked)
	}
}

func TestTheSecretStaysInThePodAndAllElseArrives(t *testing.T) {
	dir := t.TempDir()
	storage := dead(one(lab.Volume{Layout: "uSFTU", Copies: 5, Percent: 12.5, Quorum: "all"}), "n4")
	filtered := map[string]string{}
	whole := storage.Lists()
	for noun, list := range whole {
		lab.WriteFile(t, dir, noun, list)
		filtered[noun] = lab.Must(askScript(t, dir, "cat $6")(noun))(t).Text
	}
	if !strings.Contains(fmt.Sprint(whole), lab.PlantedSecret) ||
		strings.Contains(fmt.Sprint(filtered), lab.PlantedSecret) {
		t.Errorf("the script printed %s", filtered)
	}
	got, want := snapshotOfLists(t, storage, filtered).lists, snapshotOfLists(t, storage, whole).lists
	got.read = want.read
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnAnswerThatIsNoListIsAClearError(t *testing.T) {
	const secret = lab.PlantedSecret
	for _, c := range [][2]string{
		{`echo '[{"ret_code": -1, "message": "` + secret + `"}]'`, "answered with an error"},
		{`printf '[[{"name": "a", "secret": "` + secret + `'`, "cut off"},
		{`true`, "cut off"},
		{`echo '{"secret": "` + secret + `"}'`, "list"},
		{`echo '[["` + secret + `"]]'`, "list"},
		{`echo '[[{"name": 1}]]'`, "not the JSON"},
		{`echo '[[]] [[]]'`, "not the JSON"},
		{`echo ` + secret + `; echo ` + secret + ` >&2; exit 1`, "exit status 1"},
		{`echo Unable to connect; exit 20`, "does not answer"},
		{`exit 124`, "no answer within"},
	} {
		for _, noun := range []string{nounNode, nounResource} {
			client := fmt.Sprintf("[ $6 = %s ] || exec echo '[[]]'\n%s", noun, c[0])
			_, err := readLists(askScript(t, t.TempDir(), client), time.Now())
			if err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), secret) {
				t.Errorf("%s from %s gave %v", noun, c[0], err)
			}
		}
	}
}

func TestAClientThatHangsIsEnded(t *testing.T) {
	if got := runScript(t, t.TempDir(), "exec sleep 600", "1 1 resource"); got != "@@ 1 124\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzLists(f *testing.F) {
	f.Add(someTables)
	for _, list := range one(lab.Volume{Layout: "uSFT", Cut: []string{"01 StandAlone"}}).Lists() {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l, err := listsOf([]files.Text{{Text: text}})
		if err != nil {
			return
		}
		v := judge(&snapshot{lists: l}).verdict()
		v.Tables()
		for _, finding := range v.Findings {
			if shown := finding.Detail + finding.Labels.String(); shown != check.Printable(shown) {
				t.Errorf("%q", shown)
			}
		}
	})
}

// BenchmarkVolumes reads what the script passes on, and judges it.
func BenchmarkVolumes(b *testing.B) {
	for _, count := range []int{3000, 30000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			storage := lab.Storage{Nodes: nodes}
			for i := range count {
				storage.Volumes = append(storage.Volumes,
					lab.Volume{Namespace: "tenant-a", Claim: fmt.Sprintf("%024d", i), Layout: "uUU"})
			}
			dir := b.TempDir()
			filtered := map[string]string{}
			for noun, list := range storage.Lists() {
				lab.WriteFile(b, dir, noun, list)
				filtered[noun] = strings.TrimSuffix(runScript(b, dir, "cat $6", "1 99 "+noun), "@@ 1 0\n")
			}
			b.ReportAllocs()
			for b.Loop() {
				if j := judge(snapshotOfLists(b, storage, filtered)); j.states[stateOK] != count {
					b.Fatal(j.states)
				}
			}
		})
	}
}
