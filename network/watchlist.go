package network

import (
	"cmp"
	"time"

	"cozystack-exporter/internal/check"
)

// watchlist holds since when each suspicion has been seen without a break.
type watchlist map[sighting]time.Time

type sighting struct{ identity, key string }

// update returns the suspicions that have lasted, or all of them if there will
// be no second look. undecided is true if another look could confirm one. Keys
// that are younger than the round are left to the next, as there can always be new ones.
func (w *watchlist) update(suspicions []suspicion, now, roundBegan time.Time, final bool) (confirmed []check.Finding, undecided bool) {
	next := watchlist{}
	for _, s := range suspicions {
		if oldest := next.carry(*w, s, now); final || now.Sub(oldest) >= s.patience {
			confirmed = append(confirmed, s.Finding)
		} else {
			undecided = undecided || len(s.keys) == 0 || !oldest.After(roundBegan)
		}
	}
	*w = next
	return confirmed, undecided
}

// carry enters a suspicion's keys, and returns since when the oldest has been seen.
func (w watchlist) carry(before watchlist, s suspicion, now time.Time) (oldest time.Time) {
	keys, identity := s.keys, s.Identity()
	if len(keys) == 0 {
		keys = []string{""}
	}
	oldest = now
	for _, key := range keys {
		seen := sighting{identity, key}
		if w[seen] = cmp.Or(before[seen], now); w[seen].Before(oldest) {
			oldest = w[seen]
		}
	}
	return oldest
}
