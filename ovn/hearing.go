package ovn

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

// hears reports whether heartbeats, or the replies to them, arrive from a server.
func (v *View) hears(row Row) bool {
	switch {
	case row.Self:
		return true
	case v.severedFrom(row):
		return false
	case v.Leads() && v.sinceElected != nil && *v.sinceElected < firstReply:
		return true
	case v.Leads() && v.neverAnswered(row):
		return false
	default:
		return row.LastMessage == nil || *row.LastMessage <= v.silenceLimit()
	}
}

// neverAnswered reports whether a leader has had nothing from a server since its election.
func (v *View) neverAnswered(row Row) bool {
	if row.matchIndex == nil || *row.matchIndex > 0 {
		return false
	}
	return row.LastMessage == nil || (v.sinceElected != nil && *row.LastMessage > *v.sinceElected)
}

func (v *View) severedFrom(row Row) bool {
	return !row.Connected && slices.ContainsFunc(v.connections, func(c connection) bool {
		return c.nickname == row.nickname
	})
}

// hearsRightNow is the stronger proof needed for a server whose own control
// socket refuses: it has dialled in, and has not missed a heartbeat.
func (v *View) hearsRightNow(row Row) bool {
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

// acceptedFrom reports whether a server has certainly dialled in. Where
// nicknames collide, that needs a connection from each of their bearers.
func (v *View) acceptedFrom(row Row) bool {
	bearers := map[string]bool{}
	for _, other := range v.Servers {
		if !other.Self && other.nickname == row.nickname {
			bearers[endpoint(other.Address)] = true
		}
	}
	return v.inbound(row.nickname) >= len(bearers)
}
