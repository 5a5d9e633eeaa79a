package tenancy

import (
	"strings"
	"testing"
)

func TestTheTreeFollowsFromNames(t *testing.T) {
	for _, c := range []struct{ tenant, branch, parent, release string }{
		{Root, "", Root, Root},
		{"tenant-a", "tenant-a", Root, "tenant-a"},
		{"tenant-ab-c-d", "tenant-ab", "tenant-ab-c", "tenant-d"},
	} {
		if Branch(c.tenant) != c.branch || Parent(c.tenant) != c.parent || ReleaseName(c.tenant) != c.release {
			t.Errorf("%+v: %q %q %q", c, Branch(c.tenant), Parent(c.tenant), ReleaseName(c.tenant))
		}
	}
}

func TestNoTenantGetsASecondTurnBeforeAllHadOne(t *testing.T) {
	items := strings.Fields(
		"tenant-a/1 tenant-a/2 tenant-a/3 tenant-a-x/1 tenant-a-y/1 tenant-b/1 tenant-root/1 cozy-x/1")
	namespaceOf := func(item string) string { return strings.Split(item, "/")[0] }
	const want = "tenant-root/1 cozy-x/1 tenant-a/1 tenant-b/1 tenant-a-x/1 tenant-a-y/1 tenant-a/2 tenant-a/3"
	if got := strings.Join(InTurns(items, namespaceOf), " "); got != want {
		t.Error(got)
	}
}
