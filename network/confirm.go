package network

import (
	"cmp"
	"time"

	"cozystack-exporter/internal/check"
)

// firstSeen holds since when each candidate has been seen without a break.
type firstSeen map[sighting]time.Time

type sighting struct{ identity, key string }

// update returns the candidates that have lasted, or all of them if there will
// be no second look. undecided is true if another look could confirm one. Keys
// that are younger than the round are left to the next, as there can always be new ones.
func (f *firstSeen) update(
	candidates []candidate, now, roundBegan time.Time, final bool,
) (confirmed []check.Finding, undecided bool) {
	next := firstSeen{}
	for _, s := range candidates {
		if oldest := next.carry(*f, s, now); final || now.Sub(oldest) >= s.patience {
			confirmed = append(confirmed, s.Finding)
		} else {
			undecided = undecided || len(s.keys) == 0 || !oldest.After(roundBegan)
		}
	}
	*f = next
	return confirmed, undecided
}

// carry enters a candidate's keys, and returns since when the oldest has been seen.
func (f firstSeen) carry(before firstSeen, s candidate, now time.Time) (oldest time.Time) {
	keys := s.keys
	identity := s.Identity()
	if len(keys) == 0 {
		keys = []string{""}
	}
	oldest = now
	for _, key := range keys {
		seen := sighting{identity, key}
		f[seen] = cmp.Or(before[seen], now)
		if f[seen].Before(oldest) {
			oldest = f[seen]
		}
	}
	return oldest
}
