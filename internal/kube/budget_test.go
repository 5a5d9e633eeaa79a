package kube

import (
	"fmt"
	"strings"
	"testing"
	"unique"
)

func textOfSize(name string, bytes int) []Text {
	return []Text{unique.Make(name + strings.Repeat("x", bytes))}
}

// fill admits texts of a size for a tenant until one is refused, and counts them.
func fill(l *ledger, namespace string, bytes int) (admitted int) {
	for ; admitted < 1000; admitted++ {
		key := Key{fmt.Sprint(namespace, "-sub", admitted), "values"}
		if !l.admit(key, key.Namespace, textOfSize(key.Namespace, bytes)) {
			break
		}
	}
	return admitted
}

func TestATenantsLargeTextsLeaveRoomForOthers(t *testing.T) {
	const large = 250_000
	l := newLedger()
	got := []int{fill(l, "tenant-a", large), fill(l, "tenant-b", large), fill(l, "tenant-c", large)}
	if fmt.Sprint(got) != "[33 33 1]" {
		t.Errorf("each branch has 8 MiB, and all have 16: admitted %v", got)
	}
	for namespace, bytes := range map[string]int{"tenant-a-small": 4000, "tenant-d": 4000, "tenant-root": large} {
		if !l.admit(Key{namespace, "values"}, namespace, textOfSize(namespace, bytes)) {
			t.Errorf("%s is refused", namespace)
		}
	}
	l.release(Key{"tenant-a-sub0", "values"})
	if !l.admit(Key{"tenant-a-new", "values"}, "tenant-a-new", textOfSize("new", large)) {
		t.Error("what is released is not free again")
	}
}

func TestATextThatAllTenantsShareIsChargedOnce(t *testing.T) {
	l := newLedger()
	for i := range 1000 {
		namespace := fmt.Sprint("tenant-", i)
		if !l.admit(Key{namespace, "values"}, namespace, textOfSize("logo", 200_000)) {
			t.Fatalf("%s is refused", namespace)
		}
	}
}
