package files

import "errors"

var errTwoClusters = errors.New("the files are from two clusters, as objects of one name have different UIDs; " +
	"judge each cluster alone")

// twins compares the UIDs of objects that were seen twice.
type twins struct {
	same, different int
	// foreign is true if a namespace differs that lives as long as its cluster.
	foreign bool
}

func (t *twins) compare(k kind, a, b *state) {
	switch {
	case a.Metadata.UID == "" || b.Metadata.UID == "":
	case a.Metadata.UID == b.Metadata.UID:
		t.same++
	case k == kind{"", "namespaces"} && (a.Metadata.Name == "kube-system" || a.Metadata.Name == "default"):
		t.foreign = true
	case k.plural != "pods" && k.plural != "virtualmachineinstances": // which come and go under one name
		t.different++
	}
}

// differ is false for a single object, which may have been deleted and made again.
func (t twins) differ() bool { return t.foreign || (t.same == 0 && t.different > 1) }
