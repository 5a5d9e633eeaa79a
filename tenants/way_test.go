package tenants

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/internal/kube/kubetest"
)

const longAgo, justNow = "2026-01-01T00:00:00Z", "2026-01-02T11:59:50Z"

// release gives NAMESPACE/NAME a Ready condition, and perhaps more.
func (w world) release(name, ready, since, more string) {
	namespace, name, _ := strings.Cut(name, "/")
	kubetest.Put(w.activity, trimActivity, kubetest.Object(w.t, namespace, name,
		fmt.Sprintf(`status: {conditions: [{type: Ready, %s, lastTransitionTime: %q}, %s]}`, ready, since, more)))
}

func TestAChangeOnItsWayIsNoDrift(t *testing.T) {
	const (
		running = "status: Unknown"
		waiting = `status: "False", reason: DependencyNotReady`
		settled = `status: "True"`
		failed  = `{type: Released, status: "False"}`
	)
	only := func(name, ready, since, more string) func(world) {
		return func(w world) { w.release(name, ready, since, more) }
	}
	queued := func(written string) func(world) {
		return func(w world) {
			w.release("tenant-root/tenant-a", settled, written, "")
			w.release("tenant-a/tenant-sibling", running, justNow, "")
		}
	}
	for name, c := range map[string]struct {
		change     func(world)
		inProgress bool
	}{
		"all has settled":                 {only("tenant-root/tenant-a", settled, justNow, ""), false},
		"its own upgrade runs":            {only("tenant-a/tenant-b", running, justNow, ""), true},
		"its own upgrade is overdue":      {only("tenant-a/tenant-b", running, longAgo, ""), false},
		"its own upgrade is a retry":      {only("tenant-a/tenant-b", running, justNow, failed), false},
		"its parent's upgrade runs":       {only("tenant-root/tenant-a", running, justNow, ""), true},
		"basics waits for a dependency":   {only("cozy-system/cozystack-basics", waiting, justNow, ""), true},
		"the platform's upgrade runs":     {only("cozy-system/cozystack-platform", running, justNow, ""), true},
		"another branch is busy":          {only("tenant-root/tenant-c", running, justNow, ""), false},
		"it waits behind a sibling":       {queued(justNow), true},
		"a sibling is busy for no change": {queued(longAgo), false},
	} {
		w := newWorld(t)
		w.secret("tenant-a", rootValues)
		w.deploy("tenant-a", "tenant-b", fromSecret)
		w.secret("tenant-a", childValues)
		c.change(w)
		j := judge(w.snapshot)
		if (len(j.Pending) == 1) != c.inProgress || (len(j.Findings) == 0) != c.inProgress {
			t.Errorf("%s: %v, %v", name, j.Pending, j.Findings)
		}
		if c.inProgress {
			w.now = j.Expires.Add(time.Second)
			if len(judge(w.snapshot).Findings) != 1 {
				t.Errorf("%s: no finding after %s", name, j.Expires)
			}
		}
	}
}
