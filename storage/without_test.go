package storage

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/test/lab"
)

// answerOf is "yes", "unknown", "interrupts", or the reason why the first of the nodes is needed.
func answerOf(t *testing.T, storage lab.Storage, gone ...string) string {
	answer, err := judge(snapshotOf(t, storage)).say().Without(gone)
	checktest.RequireSoundRemedies(t, answer.Findings)
	for _, f := range answer.Findings {
		if f.Check == check.NodeNeeded {
			return f.Labels["reason"]
		}
	}
	switch {
	case err != nil:
		return "unknown"
	case len(answer.Findings) > 0:
		return "interrupts"
	default:
		return "yes"
	}
}

func TestWhetherANodeMayGoDown(t *testing.T) {
	layout := func(letters string) lab.Storage { return one(lab.Volume{Layout: letters}) }
	for _, c := range []struct {
		want, gone string
		storage    lab.Storage
	}{
		{"yes", "n0", layout("uUU")},
		{"yes", "n4", layout("uUU")},
		{"unknown", "n9", layout("uUU")},
		{"quorum", "n0 n1", layout("uUU")},
		{"yes", "n0", layout("UUt")},
		{"redundancy", "n0", one(lab.Volume{Layout: "UUt", Copies: 3})},
		{"yes", "n0", one(lab.Volume{Layout: "UU", Quorum: "off"})},
		{"quorum", "n0", layout("UU")},
		{"quorum", "n0", one(lab.Volume{Layout: "UUU", Quorum: "all"})},
		{"quorum", "n0", one(lab.Volume{Layout: "UUUU", Quorum: "4"})},
		{"redundancy", "n0", layout("uUS")},
		{"yes", "n2", layout("uUS")},
		{"last_copy", "n0", layout("uSS")},
		{"quorum", "n0", dead(layout("uUU"), "n2")},
		{"yes", "n2", dead(layout("uUU"), "n2")},
		{"quorum", "n0", dead(layout("uUTT"), "n3")},
		{"quorum", "n2", dead(layout("uUT"), "n1")},
		{"unavailable", "n0", dead(layout("uUU"), "n1", "n2")},
		{"quorum", "n0", offline(one(lab.Volume{Layout: "OUUu", Cut: []string{"13 Connecting"}}), "n3")},
		{"yes", "n0", offline(layout("UUUu"), "n3")},
		{"interrupts", "n0", layout("L")},
		{"last_copy", "n0", one(lab.Volume{Layout: "Ut", Quorum: "off"})},
		{"interrupts", "n0 n1", one(lab.Volume{Layout: "Ut", Quorum: "off"})},
		{"unknown", "n0", offline(layout("uUU"), "n0", "n1", "n2")},
	} {
		if got := answerOf(t, c.storage, strings.Fields(c.gone)...); got != c.want {
			t.Errorf("%+v without %s: got %s, want %s", c.storage, c.gone, got, c.want)
		}
	}
}

// --without-node refuses such a name, so the gauge and the page must not say yes to it.
func TestASatelliteThatIsNoNodeIsNotListedWithAnAnswer(t *testing.T) {
	s := snapshotOf(t, one(lab.Volume{Layout: "uUU"}))
	delete(s.nodes, kube.Key{Name: "n4"})
	if got := judge(s).say().Nodes(); !slices.Equal(got, nodes[:4]) {
		t.Errorf("got %q", got)
	}
	clear(s.nodes)
	if got := judge(s).say().Nodes(); !slices.Equal(got, nodes) {
		t.Errorf("from files without Nodes: got %q", got)
	}
}

// model is DRBD after its own documentation. It knows the truth, and nothing of what LINSTOR shows.
type model struct {
	layout string
	cut    map[[2]int]bool
	off    map[int]bool
}

func (m model) is(i int, letters string) bool {
	return strings.Contains(letters, strings.ToUpper(m.layout[i:i+1]))
}

func (m model) reaches(i, j int) bool {
	return !m.off[i] && !m.off[j] && (i == j || !m.cut[[2]int{min(i, j), max(i, j)}])
}

// serves reports whether an UpToDate disk has quorum.
func (m model) serves(i int) bool {
	margin, tie := 0, 0
	for j := range m.layout {
		vote := -1
		if m.reaches(i, j) {
			vote = 1
		}
		if m.is(j, "USO") {
			margin += vote
		} else if m.is(j, "T") {
			tie += vote
		}
	}
	return m.is(i, "U") && !m.off[i] && (margin > 0 || (margin == 0 && tie > 0))
}

// works requires a copy that serves, and that a user which still runs reaches one.
func (m model) works() bool {
	user := strings.IndexAny(m.layout, "ut")
	for i := range m.layout {
		unused := user < 0 || m.off[user]
		if m.serves(i) && (unused || (m.reaches(user, i) && (m.is(user, "T") || m.serves(user)))) {
			return true
		}
	}
	return false
}

func randomVolume(random *rand.Rand) (lab.Storage, model) {
	letters := []byte("UU---")
	for i := 2; i < len(letters); i++ {
		letters[i] = "UUUSOTT-"[random.IntN(8)]
	}
	random.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
	if user := random.IntN(len(letters)); letters[user] == 'U' || letters[user] == 'T' {
		letters[user] += 'a' - 'A'
	}
	m := model{layout: string(letters), cut: map[[2]int]bool{}, off: map[int]bool{}}
	storage := one(lab.Volume{Layout: m.layout})
	for i, node := range nodes {
		switch random.IntN(12) {
		case 0:
			storage.Dead = append(storage.Dead, node)
			m.off[i] = true
		case 1:
			storage.Offline = append(storage.Offline, node)
		}
		for j := range i {
			if random.IntN(12) == 0 {
				storage.Volumes[0].Cut = append(storage.Volumes[0].Cut, fmt.Sprint(j, "", i, " Connecting"))
				m.cut[[2]int{j, i}] = true
			}
		}
	}
	return storage, m
}

func TestNeverYesWhereDRBDWouldStop(t *testing.T) {
	answers := map[string]int{}
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		storage, m := randomVolume(random)
		worked := m.works()
		var gone []string
		for _, i := range random.Perm(len(nodes))[:1+random.IntN(2)] {
			gone = append(gone, nodes[i])
			m.off[i] = true
		}
		answer := answerOf(t, storage, slices.Sorted(slices.Values(gone))...)
		answers[answer]++
		if worked && !m.works() && (answer == "yes" || answer == "interrupts") {
			t.Fatalf("seed %d: yes to %v of %+v", seed, gone, storage)
		}
	}
	for _, answer := range []string{"yes", "quorum", "last_copy", "redundancy", "unavailable"} {
		if answers[answer] < 20 {
			t.Errorf("the layouts hardly ever give %s: %v", answer, answers)
		}
	}
}

// BenchmarkEachNode answers for each of 300 nodes under 3,000 volumes, of which a tenth lack a copy.
func BenchmarkEachNode(b *testing.B) {
	var storage lab.Storage
	for i := range 300 {
		storage.Nodes = append(storage.Nodes, fmt.Sprint("n", i))
	}
	for i := range 3000 {
		layout := "uUU"
		if i%10 == 0 {
			layout = "uUS"
		}
		storage.Volumes = append(storage.Volumes,
			lab.Volume{Namespace: "tenant-a", Claim: fmt.Sprint(i), Layout: strings.Repeat("-", i%298) + layout})
	}
	j := judge(snapshotOf(b, storage))
	for b.Loop() {
		if needed := j.say().EachAlone().Findings; len(needed) != 600 {
			b.Fatal(len(needed))
		}
	}
}
