package network

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/podexec"
)

const (
	// maxAnswerMiB holds the names of some 400,000 ports.
	maxAnswerMiB = 32
	// tableTimeout is for the queries whose answer grows with the cluster.
	tableTimeout = 15 * time.Second
)

// The states of an ovn-northd. The first three are its own words.
const (
	active     = "active"
	standby    = "standby"
	paused     = "paused"
	dead       = "dead"
	silent     = "silent"
	unknown    = "unknown" // its pod could not be asked
	unreadable = "unreadable"
)

// member is what one ovn-central pod said.
type member struct {
	central.Container
	northd string
	// linked says whether its ovn-northd is connected to each database.
	linked  map[central.Database]bool
	servers map[central.Database]server
	// err says why northd is unknown or unreadable, or why its databases could not be asked.
	err error
}

// server is a member's own copy of one database.
type server struct {
	Connected bool            `json:"connected"`
	Leader    bool            `json:"leader"`
	ClusterID json.RawMessage `json:"cid"`
	// listed and dialledIn come from its Raft status, which is read only to choose a remedy.
	listed, dialledIn int
}

// prober asks on held streams.
type prober struct {
	*podexec.Pool
	timeout time.Duration
}

func (p prober) askMember(ctx context.Context, conn *podexec.Connection) member {
	m := member{
		Container: central.Container(conn.Container),
		northd:    unknown,
		linked:    map[central.Database]bool{},
		servers:   map[central.Database]server{},
	}
	replies, err := conn.Ask(ctx, p.timeout, []string{"northd status", "nb member", "sb member"})
	m.err = err
	if err != nil {
		return m
	}
	m.northd, m.err = northdState(replies[0])
	for i, db := range central.Databases() {
		if rows, err := rowsOf[server](replies[1+i]); err == nil && len(rows) == 1 {
			m.servers[db] = rows[0]
		} else if err != nil && !isDown(replies[1+i]) {
			m.err = cmp.Or(m.err, err)
		}
	}
	if m.northd == active || m.northd == standby {
		m.readLinks(conn.Ask(ctx, p.timeout, []string{"northd nb", "northd sb"}))
	}
	return m
}

// readLinks takes only northd's own two answers. A question that failed says nothing about a connection.
func (m *member) readLinks(replies []podexec.Reply, err error) {
	for i, r := range replies {
		switch answer := strings.TrimSpace(r.Text); {
		case r.Exit == 0 && (answer == "connected" || answer == "not connected"):
			m.linked[central.Databases()[i]] = answer == "connected"
		case isDown(r): // it has stopped between two questions
			m.northd, _ = northdState(r)
			return
		default:
			err = cmp.Or(err, errors.New(r.Failure()))
		}
	}
	if err != nil {
		m.northd = unreadable
		m.err = cmp.Or(m.err, err)
	}
}

// isDown tells what a reply says about a daemon from what it says only about our means of asking.
func isDown(r podexec.Reply) bool {
	return r.TimedOut() || (r.Exit == 1 && !strings.Contains(r.Text, "Permission denied"))
}

func northdState(r podexec.Reply) (string, error) {
	switch state := strings.TrimPrefix(strings.TrimSpace(r.Text), "Status: "); {
	case r.Exit == 0 && slices.Contains([]string{active, standby, paused}, state):
		return state, nil
	case r.TimedOut():
		return silent, nil
	case isDown(r):
		return dead, nil
	default:
		return unreadable, errors.New(r.Failure())
	}
}

func rowsOf[Row any](r podexec.Reply) ([]Row, error) {
	var results []struct {
		Rows []Row `json:"rows"`
	}
	// A warning can come first. A query that is rejected still exits with 0.
	_, answer, _ := strings.Cut(r.Text, "[{")
	if r.Exit != 0 || json.Unmarshal([]byte("[{"+answer), &results) != nil || len(results) != 1 ||
		results[0].Rows == nil {
		return nil, errors.New(r.Failure())
	}
	return results[0].Rows, nil
}

// query runs one query on a member.
func query[Row any](ctx context.Context, p prober, m *member, request string) ([]Row, error) {
	replies, err := p.Connection(podexec.Container(m.Container)).Ask(ctx, tableTimeout, []string{request})
	if err != nil {
		return nil, err
	}
	return rowsOf[Row](replies[0])
}

type port struct {
	Name    string `json:"name"`
	Binding string `json:"logical_port"`
}

// unseenPorts names the ports that ovn-northd has never marked. That is cheap, but misses an SB that has lost its data.
func (p prober) unseenPorts(ctx context.Context, nb *member) (names []string, err error) {
	ports, err := query[port](ctx, p, nb, "nb unseen")
	for _, port := range ports {
		names = append(names, port.Name)
	}
	return names, err
}

// unboundPorts compares all ports. NB is read first, so that a new port has had the longer to reach SB.
func (p prober) unboundPorts(ctx context.Context, nb, sb *member) (names []string, err error) {
	ports, nbErr := query[port](ctx, p, nb, "nb ports")
	bindings, sbErr := query[port](ctx, p, sb, "sb bindings")
	if err := cmp.Or(nbErr, sbErr); err != nil {
		return nil, err
	}
	bound := make(map[string]bool, len(bindings))
	for _, b := range bindings {
		bound[b.Binding] = true
	}
	for _, port := range ports {
		if !bound[port.Name] {
			names = append(names, port.Name)
		}
	}
	return names, nil
}

var (
	listedPattern    = regexp.MustCompile(`(?m)^ +\S+ \([0-9a-f]{4} at `)
	dialledInPattern = regexp.MustCompile(` <-[0-9a-f]{4}`)
)

// readRaft adds how many servers each database lists. Stale ones count, and show nowhere else.
func (p prober) readRaft(ctx context.Context, m *member) {
	for db, s := range m.servers {
		if replies, err := p.Connection(podexec.Container(m.Container)).Ask(ctx, p.timeout,
			[]string{string(db) + " status"}); err == nil && replies[0].Exit == 0 {
			text := strings.ReplaceAll(replies[0].Text, "<-0000", "") // which has not said who it is
			s.listed = len(listedPattern.FindAllString(text, -1))
			s.dialledIn = len(dialledInPattern.FindAllString(text, -1))
			m.servers[db] = s
		}
	}
}
