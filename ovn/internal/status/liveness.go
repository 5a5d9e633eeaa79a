package status

import (
	"slices"
	"time"
)

// What one view says about one of its peers. Only a leader and a follower
// exchange heartbeats, so between two followers none of this applies.

// firstReply is how long a new leader's followers get to answer it.
const firstReply = time.Second

// silenceLimit is the message age past which a peer is not heard. Heartbeats
// come every third of the timer, and Raft itself gives up after the timer plus 1 s.
func (v *View) silenceLimit() time.Duration {
	return v.ElectionTimer + max(v.ElectionTimer, time.Second)
}

// Hears reports whether heartbeats, or the replies to them, arrive from a server.
func (v *View) Hears(row Row) bool {
	switch {
	case row.Self:
		return true
	case v.severedFrom(row):
		return false
	case v.Leads() && v.SinceElected != nil && *v.SinceElected < firstReply:
		return true
	case v.Leads() && v.NeverAnswered(row):
		return false
	default:
		return row.LastMessage == nil || *row.LastMessage <= v.silenceLimit()
	}
}

// NeverAnswered reports whether a leader has had nothing from a server since its election.
func (v *View) NeverAnswered(row Row) bool {
	if row.MatchIndex == nil || *row.MatchIndex > 0 {
		return false
	}
	return row.LastMessage == nil || (v.SinceElected != nil && *row.LastMessage > *v.SinceElected)
}

func (v *View) severedFrom(row Row) bool {
	return !row.Connected && slices.ContainsFunc(v.connections, func(c connection) bool {
		return c.nickname == row.nickname
	})
}

// HearsRightNow is the stronger proof needed for a server whose own control
// socket refuses: it has dialled in, and has not missed a heartbeat.
func (v *View) HearsRightNow(row Row) bool {
	return v.inbound(row.nickname) > 0 && row.LastMessage != nil && *row.LastMessage <= v.ElectionTimer/2
}

// inbound counts connections accepted from a nickname. Only these prove who is
// at the other end: a dialled one keeps the name of whoever had the address before.
func (v *View) inbound(nickname string) int {
	count := 0
	for _, c := range v.connections {
		if c.inbound && c.up && c.nickname == nickname {
			count++
		}
	}
	return count
}

// AcceptedFrom reports whether a server has certainly dialled in. Where
// nicknames collide, that needs a connection from each of their bearers.
func (v *View) AcceptedFrom(row Row) bool {
	bearers := map[string]bool{}
	for _, other := range v.Servers {
		if !other.Self && other.nickname == row.nickname {
			bearers[Endpoint(other.Address)] = true
		}
	}
	return v.inbound(row.nickname) >= len(bearers)
}

// Participates reports whether the member follows or leads.
func (v *View) Participates() bool {
	return v.Leader != "" && (v.Status == Member || v.Status == Leaving || v.Status == "other")
}

// SeesAlive reports whether the view has evidence that a server is alive.
func (v *View) SeesAlive(row Row) bool {
	if v.Leads() {
		return v.Hears(row) && (row.Self || !v.NeverAnswered(row))
	}
	return row.Self || v.inbound(row.nickname) > 0
}

// SuccessorOf returns the live server at the address of a silent one. One
// address serves one server, so this proves staleness without asking that member.
func (v *View) SuccessorOf(row Row) (Row, bool) {
	if v.SeesAlive(row) {
		return Row{}, false
	}
	for _, other := range v.Servers {
		if Endpoint(other.Address) == Endpoint(row.Address) && v.SeesAlive(other) {
			return other, true
		}
	}
	return Row{}, false
}

// ConnectedPeers counts the other servers that the member has a connection with.
func (v *View) ConnectedPeers() (count int) {
	for _, row := range v.Servers {
		if row.Connected && !row.Self {
			count++
		}
	}
	return count
}
