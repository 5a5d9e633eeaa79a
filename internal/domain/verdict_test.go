package domain

import (
	"testing"
	"time"
)

func TestAMemoJudgesAgainOnlyForAReason(t *testing.T) {
	start := time.Unix(1000, 0)
	var memo Memo
	judged := 0
	for _, step := range []struct {
		why      string
		revision uint64
		after    time.Duration
		forget   bool
		want     int
	}{
		{why: "the first look", want: 1},
		{why: "nothing changed", after: time.Minute, want: 1},
		{why: "a view changed", revision: 1, after: time.Minute, want: 2},
		{why: "it expired", revision: 1, after: 3 * time.Minute, want: 3},
		{why: "it was forgotten", revision: 1, after: 3 * time.Minute, forget: true, want: 4},
	} {
		if step.forget {
			memo.Forget()
		}
		now := start.Add(step.after)
		memo.Get(step.revision, now, func() *Verdict {
			judged++
			return &Verdict{Expires: now.Add(time.Minute)}
		})
		if judged != step.want {
			t.Fatalf("%s: judged %d times, want %d", step.why, judged, step.want)
		}
	}
}
