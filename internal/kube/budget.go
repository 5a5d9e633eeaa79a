package kube

import (
	"unique"

	"cozystack-exporter/internal/tenancy"
)

// Text is a string that is kept once, however many objects hold it. Its zero value is no text.
type Text = unique.Handle[string]

// Budget bounds what a view keeps of objects whose size a tenant chooses.
type Budget[T any] struct {
	// Weigh names the tenant that an item is kept for, and all in it that can be large.
	Weigh func(Key, T) (namespace string, texts []Text)
	// Refuse returns what stands in for an item for which there is no room.
	Refuse func(T) T
}

// Large texts have a pool of their own, so that they never take the room of ordinary ones.
const (
	largeText    = 16 << 10
	branchBytes  = 8 << 20
	largeBytes   = 16 << 20
	smallBytes   = 96 << 20
	textOverhead = 100
)

// account is the large or the small texts of one branch of tenants, or with no branch of all of them.
type account struct {
	branch string
	large  bool
}

func (a account) limit() int {
	switch {
	case a.branch != "":
		return branchBytes
	case a.large:
		return largeBytes
	default:
		return smallBytes
	}
}

// ledger counts the bytes of one view. A text is charged to the first tenant that brings it.
type ledger struct {
	held    map[Key][]Text
	charges map[Text]*charge
	used    map[account]int
}

type charge struct {
	account        account
	bytes, holders int
}

func newLedger() *ledger {
	return &ledger{held: map[Key][]Text{}, charges: map[Text]*charge{}, used: map[account]int{}}
}

// admit lets an object hold all of its texts, or none.
func (l *ledger) admit(key Key, namespace string, texts []Text) bool {
	if tenancy.IsPlatform(namespace) {
		return true
	}
	for _, text := range texts {
		if text == (Text{}) {
			continue
		}
		l.held[key] = append(l.held[key], text)
		if !l.hold(text, tenancy.Branch(namespace)) {
			l.release(key)
			return false
		}
	}
	return true
}

func (l *ledger) hold(text Text, branch string) (withinLimits bool) {
	if known := l.charges[text]; known != nil {
		known.holders++
		return true
	}
	bytes := len(text.Value()) + textOverhead
	own := account{branch, bytes > largeText}
	all := account{large: own.large}
	l.charges[text] = &charge{account: own, bytes: bytes, holders: 1}
	l.used[own] += bytes
	l.used[all] += bytes
	return l.used[own] <= own.limit() && l.used[all] <= all.limit()
}

func (l *ledger) release(key Key) {
	for _, text := range l.held[key] {
		c := l.charges[text]
		c.holders--
		if c.holders == 0 {
			l.used[c.account] -= c.bytes
			l.used[account{large: c.account.large}] -= c.bytes
			delete(l.charges, text)
		}
	}
	delete(l.held, key)
}
