package storage

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/internal/cause"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podexec"
	"cozystack-exporter/test/lab"
)

var nodes = []string{"n0", "n1", "n2", "n3", "n4"}

func one(v lab.Volume) lab.Storage {
	v.Namespace, v.Claim = "tenant-a", "data"
	return lab.Storage{Nodes: nodes, Volumes: []lab.Volume{v}}
}

func dead(s lab.Storage, nodes ...string) lab.Storage {
	s.Dead = nodes
	return s
}

func offline(s lab.Storage, nodes ...string) lab.Storage {
	s.Offline = nodes
	return s
}

func snapshotOf(t testing.TB, storage lab.Storage) *snapshot {
	return snapshotOfLists(t, storage, storage.Lists())
}

func snapshotOfLists(t testing.TB, storage lab.Storage, printed map[string]string) *snapshot {
	t.Helper()
	l, err := readLists(func(noun string) (podexec.Reply, error) {
		return podexec.Reply{Text: printed[noun]}, nil
	}, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	s := &snapshot{
		lists: l, namespace: "cozy-linstor", now: l.read,
		nodes: map[kube.Key]bool{}, persistentVolumes: map[kube.Key]persistentVolume{},
	}
	for _, node := range storage.Nodes {
		s.nodes[kube.Key{Name: node}] = !slices.Contains(storage.Dead, node)
	}
	for _, v := range storage.Volumes {
		s.persistentVolumes[kube.Key{Name: "pv-" + v.Resource()}] =
			persistentVolume{resource: v.Resource(), claim: kube.Key{Namespace: v.Namespace, Name: v.Claim}}
	}
	return s
}

// brief spells a finding by its cause, or else its check, with <ROOT. Work is ~KIND, and a volume that is left out ?.
func brief(t *testing.T, s *snapshot) string {
	t.Helper()
	j := judge(s)
	checktest.RequireSoundRemedies(t, j.Findings)
	cause.Link(j.Findings)
	var words []string
	for _, f := range j.Findings {
		word := f.Labels["cause"]
		if word == "" {
			word = string(f.Check)
		}
		if f.CausedBy != nil {
			word += "<" + string(f.CausedBy.Check)
		}
		words = append(words, word+strings.Repeat("+", len(f.Chain)))
		if checktest.ChangePattern.MatchString(regexp.MustCompile("(?m)^#.*").ReplaceAllString(f.Remedy, "")) {
			t.Errorf("a remedy changes something: %s", f.Remedy)
		}
	}
	for _, work := range j.Pending {
		words = append(words, "~"+work.Kind)
	}
	return strings.Join(words, " ") + strings.Repeat("?", j.states[stateUnknown])
}

func TestVolumes(t *testing.T) {
	const weakened = "SatelliteOffline+"
	layout := func(letters string, cut ...string) lab.Storage { return one(lab.Volume{Layout: letters, Cut: cut}) }
	for _, c := range []struct {
		name, want string
		storage    lab.Storage
	}{
		{"healthy", "", layout("uUU")},
		{"a local volume", "", layout("L")},
		{"a live migration", "", layout("uUUt")},
		{"a sync", "~sync", layout("uUS")},
		{"outdated", causeOutdated, layout("uUO")},
		{"a failed disk", causeDiskFailed, layout("uUF")},
		{"too few", causeTooFew, one(lab.Volume{Layout: "uUT", Copies: 3})},
		{"a link", causeDisconnected, layout("uUO", "02 Connecting")},
		{"two clients need none", "", layout("uUUTT", "34 Connecting")},
		{"given up", causeStandAlone, layout("uUO", "20 StandAlone", "21 StandAlone")},
		{"a split brain", causeSplitBrain, layout("uUT", "01 StandAlone")},
		{"in use, up to date and hanging", causeNoQuorum, layout("uUU").Isolated()},
		{"no good copy", causeNoGoodCopy, layout("OOt")},
		{"a dead node", weakened, dead(layout("uUU"), "n2")},
		{"its satellite alone", "SatelliteOffline", offline(layout("uUU"), "n2")},
		{"a dead client", "SatelliteOffline", dead(layout("uUUT"), "n3")},
		{"a dead tiebreaker", weakened, dead(layout("uUT"), "n2")},
		{"two dead nodes", causeNoQuorum + " " + weakened + " " + weakened, dead(layout("uUU"), "n1", "n2")},
		{"all its nodes", causeNoGoodCopy + " SatelliteOffline SatelliteOffline", dead(layout("UU"), "n0", "n1")},
		{"a local volume's node", "SatelliteOffline node_down<SatelliteOffline", dead(layout("L"), "n0")},
		{"a local volume's satellite", "SatelliteOffline", offline(layout("L"), "n0")},
		{"a controller that has just started", "SatelliteOffline SatelliteOffline?", offline(layout("uU"), "n0", "n1")},
	} {
		if got := brief(t, snapshotOf(t, c.storage)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWhatLINSTORIsChangingIsNoFault(t *testing.T) {
	for want, change := range map[string]func(*snapshot, []*replica){
		causeOutdated: func(*snapshot, []*replica) {},
		"~new volume": func(s *snapshot, replicas []*replica) {
			replicas[0].created = s.now.Add(-9 * time.Minute)
			replicas[1].created = replicas[0].created
		},
		"": func(_ *snapshot, replicas []*replica) { replicas[1].flags = []string{"DELETE"} },
	} {
		s := snapshotOf(t, one(lab.Volume{Layout: "uO"}))
		change(s, s.replicas["pvc-tenant-a-data"])
		if got := brief(t, s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAVolumeIsMissingOnlyIfItsDefinitionWasLookedFor(t *testing.T) {
	for _, c := range []struct {
		want   string
		age    time.Duration
		listed bool
	}{{causeMissing, time.Hour, true}, {"", time.Second, true}, {"", time.Hour, false}} {
		s := snapshotOf(t, lab.Storage{Nodes: nodes})
		s.has[nounDefinition] = c.listed
		s.persistentVolumes[kube.Key{Name: "pv"}] = persistentVolume{"gone", kube.Key{Name: "data"}, s.now.Add(-c.age)}
		if got := brief(t, s); got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestPools(t *testing.T) {
	const errorCode, warningCode = -1 << 62, -1 << 63
	for _, c := range [][2]string{
		{"", "{free_capacity: 11, total_capacity: 100}"},
		{"StoragePoolLow", "{free_capacity: 1, total_capacity: 100}"},
		{"StoragePoolLow", "{provider_kind: ZFS_THIN, free_capacity: 4, total_capacity: 100}"},
		{"thin_full", "{provider_kind: LVM_THIN, free_capacity: 2, total_capacity: 100}"},
	} {
		storage := lab.Storage{Nodes: nodes, Pools: map[string]lab.Object{"n1": lab.YAML("%s", c[1])}}
		if got := brief(t, snapshotOf(t, storage)); got != c[0] {
			t.Errorf("%s: %q", c[1], got)
		}
	}
	for code, want := range map[int64]string{
		errorCode:   "error disk_failed<StoragePoolAtRisk",
		warningCode: causeDiskFailed,
	} {
		storage := one(lab.Volume{Layout: "uFU"})
		storage.Pools = map[string]lab.Object{
			"n1": {"free_capacity": nil, "total_capacity": nil, "reports": []any{lab.Object{"ret_code": code}}},
		}
		if got := brief(t, snapshotOf(t, storage)); got != want {
			t.Errorf("%x: %q", code, got)
		}
	}
}

func TestWhatNeedsSeveralReads(t *testing.T) {
	reads := func(pause time.Duration, volumes ...lab.Volume) string {
		var s *snapshot
		var m memory
		for i, v := range volumes {
			s = snapshotOf(t, one(v))
			s.read = s.read.Add(time.Duration(i) * pause)
			m = m.after(s.lists)
		}
		s.memory = m
		return brief(t, s)
	}
	at := func(percent float64) lab.Volume { return lab.Volume{Layout: "uUS", Percent: percent} }
	parted := lab.Volume{Layout: "uUT", Cut: []string{"01 StandAlone"}}
	for i, c := range [][2]string{
		{"~sync", reads(10*time.Minute, at(1), at(2), at(3))},
		{"~sync", reads(7*time.Minute, at(1), at(1), at(1))},
		{causeSyncStalled, reads(8*time.Minute, at(1), at(1), at(1))},
		{causeSyncStalled, reads(8*time.Minute, at(50), at(1), at(40))},
		{"~volume link", reads(time.Minute, parted, lab.Volume{Layout: "uUT"}, parted)},
		{causeSplitBrain, reads(time.Minute, parted, parted)},
	} {
		if c[0] != c[1] {
			t.Errorf("row %d: got %q, want %q", i, c[1], c[0])
		}
	}
}

func TestWhomAVolumeHits(t *testing.T) {
	db := app{"Postgres", "db"}
	pod := func(name string) kube.Key { return kube.Key{Namespace: "tenant-a", Name: name} }
	hanging := one(lab.Volume{Layout: "uUU"}).Isolated()
	for _, c := range []struct {
		want    string
		storage lab.Storage
		users   map[kube.Key]user
	}{
		{"db down", hanging, map[kube.Key]user{pod("1"): {db, []string{"wal", "data"}}}},
		{"db degraded", hanging,
			map[kube.Key]user{pod("1"): {db, []string{"data"}}, pod("2"): {db, []string{"other"}}}},
		{"db degraded", one(lab.Volume{Layout: "uUO"}), map[kube.Key]user{pod("1"): {db, []string{"data"}}}},
		{"disk down", hanging, nil},
	} {
		s := snapshotOf(t, c.storage)
		s.users = c.users
		s.claims = map[kube.Key]claim{pod("data"): {app: app{"VMDisk", "disk"}}}
		f := judge(s).Findings[0]
		explains := slices.Contains(f.About, check.Claim("tenant-a", "data"))
		if len(f.Hits) != 1 || fmt.Sprint(f.Hits[0].Name, " ", f.Hits[0].State) != c.want ||
			explains != (f.Check == check.VolumeUnavailable) {
			t.Errorf("want %s: %+v", c.want, f)
		}
	}
}
