package storage

import "time"

// memory is what only several reads can show.
type memory struct {
	// gains has the last progress of each sync.
	gains map[syncKey]gain
	// parted counts the reads in a row in which a resource had a link that is StandAlone.
	parted map[string]int
}

type syncKey struct{ resource, node string }

type gain struct {
	percent float64
	at      time.Time
}

// after returns the memory after one more read. A sync that starts over gains nothing until it passes its best.
func (m memory) after(l *lists) memory {
	next := memory{gains: map[syncKey]gain{}, parted: map[string]int{}}
	for resource, replicas := range l.replicas {
		v := &volume{}
		v.take(replicas)
		for _, r := range v.disks {
			percent, syncs := v.syncOf(r)
			key := syncKey{resource, r.node}
			if best, seen := m.gains[key]; syncs && seen && percent <= best.percent {
				next.gains[key] = best
			} else if syncs {
				next.gains[key] = gain{percent, l.read}
			}
		}
		v.eachLink(func(_, _ *replica, state string) {
			if state == standAlone {
				next.parted[resource] = m.parted[resource] + 1
			}
		})
	}
	return next
}

// unconfirmed reports whether a link was StandAlone in the last read alone, as it is in passing when DRBD is adjusted.
func (m memory) unconfirmed(resource string) bool { return m.parted[resource] == 1 }

func (m memory) needsSecondRead() bool {
	for resource := range m.parted {
		if m.unconfirmed(resource) {
			return true
		}
	}
	return false
}
