package storage

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unique"

	"cozystack-exporter/internal/check"
)

// None of these errors quotes the answer: that of the resources holds DRBD's shared secrets.
var (
	errAPI      = errors.New("LINSTOR answered with an error in place of a list")
	errShape    = errors.New("it is not the JSON of a LINSTOR list")
	errCutShort = errors.New("it is cut off")
)

// entry is one of any of the five lists. It has no field for a secret.
type entry struct {
	Name  string   `json:"name"`
	Node  string   `json:"node_name"`
	Flags []string `json:"flags"`
	Props struct {
		Quorum string `json:"DrbdOptions/Resource/quorum"`
	} `json:"props"`

	Type   string `json:"type"`
	Status string `json:"connection_status"`

	Group  string `json:"resource_group_name"`
	Filter *struct {
		Copies int `json:"place_count"`
	} `json:"select_filter"`

	Pool     string  `json:"storage_pool_name"`
	Provider string  `json:"provider_kind"`
	Free     float64 `json:"free_capacity"`
	Total    float64 `json:"total_capacity"`
	Reports  []struct {
		Code int64 `json:"ret_code"`
	} `json:"reports"`

	replicaEntry
}

type replicaEntry struct {
	Created int64 `json:"create_timestamp"`
	State   struct {
		InUse bool `json:"in_use"`
	} `json:"state"`
	Effective struct {
		SkipDisk struct {
			Value string `json:"value"`
		} `json:"DrbdOptions/SkipDisk"`
	} `json:"effective_props"`
	Layer struct {
		Type string `json:"type"`
		DRBD struct {
			Flags       []string `json:"flags"`
			Score       *int     `json:"promotion_score"`
			Connections map[string]struct {
				Connected bool   `json:"connected"`
				Message   string `json:"message"`
			} `json:"connections"`
		} `json:"drbd"`
	} `json:"layer_object"`
	Volumes []volumeEntry `json:"volumes"`
}

type volumeEntry struct {
	Pool  string `json:"storage_pool_name"`
	State struct {
		Disk  string `json:"disk_state"`
		Peers map[string]struct {
			State   string  `json:"replication_state"`
			Percent float64 `json:"done_percentage"`
		} `json:"replication_states"`
	} `json:"state"`
}

// noun tells the list by the shape of its entry.
func (e *entry) noun() string {
	switch {
	case e.Pool != "" && e.Node != "":
		return nounPool
	case e.Name == "":
		return ""
	case e.Node != "":
		return nounResource
	case e.Type != "" || e.Status != "":
		return nounNode
	case e.Group != "":
		return nounDefinition
	case e.Filter != nil:
		return nounGroup
	default:
		return ""
	}
}

// readJSON takes what `linstor -m NOUN list` prints, one entry at a time. With no noun, it goes by their shape.
func (l *lists) readJSON(in io.Reader, noun string) error {
	entries, withVolumes := 0, 0
	err := eachEntry(json.NewDecoder(in), func(e *entry) error {
		own := e.noun()
		if own == "" && e.Name != "" && (noun == nounGroup || noun == nounDefinition) {
			own = noun // for which the client leaves out what is empty
		}
		noun = cmp.Or(noun, own)
		if own != noun || own == "" {
			return errShape
		}
		entries++
		withVolumes += min(len(e.Volumes), 1)
		l.add(e, noun)
		return nil
	})
	if err == nil && noun == nounResource && entries > 0 && withVolumes == 0 {
		err = errors.New("its resources have no volumes, and so no state: it is not from `linstor -m resource list`")
	}
	l.has[noun] = err == nil
	return err
}

// eachEntry requires the two arrays of a list. An error of the API comes in one, and with exit status 0.
func eachEntry(decoder *json.Decoder, use func(*entry) error) error {
	if err := expect(decoder, '['); err != nil {
		return err
	}
	if token, err := decoder.Token(); token == json.Delim('{') {
		return errAPI
	} else if token != json.Delim('[') {
		return shapeError(err)
	}
	for decoder.More() {
		var e entry
		if err := decoder.Decode(&e); err != nil {
			return shapeError(err)
		}
		if err := use(&e); err != nil {
			return err
		}
	}
	if err := cmp.Or(expect(decoder, ']'), expect(decoder, ']')); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errShape
	}
	return nil
}

func expect(decoder *json.Decoder, delimiter json.Delim) error {
	if token, err := decoder.Token(); token != delimiter {
		return shapeError(err)
	}
	return nil
}

func shapeError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return errShape
}

func (l *lists) add(e *entry, noun string) {
	name := check.Label(e.Name)
	switch noun {
	case nounNode:
		if !strings.EqualFold(e.Type, "CONTROLLER") && !slices.Contains(e.Flags, "DELETE") {
			l.satellites[name] = satellite{word(e.Status)}
		}
	case nounDefinition:
		l.definitions[name] = definition{shared(e.Group), shared(e.Props.Quorum), slices.Contains(e.Flags, "DELETE")}
	case nounGroup:
		g := group{quorum: e.Props.Quorum}
		if e.Filter != nil {
			g.copies = e.Filter.Copies
		}
		l.groups[name] = g
	case nounPool:
		l.addPool(e)
	case nounResource:
		if len(e.Volumes) > 0 { // else there is nothing to lose
			l.addReplica(name, replicaOf(e))
		}
	}
}

func (l *lists) addPool(e *entry) {
	const kibibyte, errorBits = 1024, 0b11
	p := pool{thin: strings.HasSuffix(e.Provider, "_THIN"), free: e.Free * kibibyte, total: e.Total * kibibyte}
	for _, report := range e.Reports {
		p.failing = p.failing || uint64(report.Code)>>62 == errorBits
	}
	if e.Provider != "DISKLESS" {
		l.pools[poolKey{check.Label(e.Node), check.Label(e.Pool)}] = p
	}
}

func replicaOf(e *entry) *replica {
	drbd := e.Layer.DRBD
	r := &replica{
		node:       shared(e.Node),
		pool:       shared(e.Volumes[0].Pool),
		flags:      e.Flags,
		replicated: e.Layer.Type == "DRBD",
		voteless:   slices.Contains(drbd.Flags, "CLIENT"),
		inUse:      e.State.InUse,
		skipDisk:   strings.EqualFold(e.Effective.SkipDisk.Value, "True"),
		state:      worstState(e.Volumes),
	}
	if e.Created > 0 {
		r.created = time.UnixMilli(e.Created)
	}
	if !r.reports() { // what is left of its links is stale
		return r
	}
	r.score = drbd.Score
	for _, peer := range slices.Sorted(maps.Keys(drbd.Connections)) {
		state := word(drbd.Connections[peer].Message)
		if drbd.Connections[peer].Connected {
			state = connected
		}
		r.links = append(r.links, link{peer: shared(peer), state: state})
	}
	for _, v := range e.Volumes {
		r.readSync(v)
	}
	return r
}

// worstState is empty if any volume has none.
func worstState(volumes []volumeEntry) string {
	worst := upToDate
	for _, v := range volumes {
		switch {
		case v.State.Disk == "" || v.State.Disk == "Unknown":
			return ""
		case strings.HasPrefix(v.State.Disk, "SyncTarget"):
			worst = inconsistent
		case v.State.Disk != upToDate:
			worst = word(v.State.Disk)
		}
	}
	return worst
}

func (r *replica) readSync(v volumeEntry) {
	var percent float64
	if _, err := fmt.Sscanf(v.State.Disk, "SyncTarget(%f", &percent); err == nil || v.State.Disk == "SyncTarget" {
		r.syncs = true
	}
	for i, l := range r.links {
		switch peer := v.State.Peers[l.peer]; peer.State {
		case "SyncTarget", "PausedSyncT", "StartingSyncT", "WFBitMapT", "WFSyncUUID":
			r.syncs = true
			percent = max(percent, peer.Percent)
		case "SyncSource", "PausedSyncS", "StartingSyncS", "WFBitMapS":
			r.links[i].sends = true
			r.links[i].percent += peer.Percent
		}
	}
	r.percent += percent
}

// shared keeps one copy of a name that thousands of replicas have.
func shared(name string) string { return unique.Make(check.Label(name)).Value() }

// word lets a state through only if it looks like one, and never prose.
func word(state string) string {
	const longest = 24
	notLetter := func(r rune) bool { return r != '_' && (r|' ' < 'a' || r|' ' > 'z') }
	if state == "" || len(state) > longest || strings.ContainsFunc(state, notLetter) {
		return "Unknown"
	}
	return shared(state)
}
