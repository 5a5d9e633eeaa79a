package files

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"

	corev1 "k8s.io/api/core/v1"
)

// What LINSTOR's client prints is only recognised here. The storage domain reads it.
var (
	// A list comes in two arrays, and an error of the API in one.
	linstorJSONPattern  = regexp.MustCompile(`^\[\s*(\[|\{\s*"ret_code")`)
	linstorTablePattern = regexp.MustCompile(`[|┊] *(ResourceName|NodeType|StoragePool) *[|┊]`)
	linstorFilePattern  = regexp.MustCompile(`(^|/)linstor/(nodes|resources|storage-pools)\.txt$`)

	claimPattern = regexp.MustCompile(rowStart + `Bound (\S+)`)
)

// LinstorTexts returns what the files hold of LINSTOR's lists: each JSON document alone, and texts with tables.
func (c *Cluster) LinstorTexts() []Text { return c.linstorTexts }

// LinstorFailures names the files of a support bundle that should hold one of LINSTOR's tables, and do not.
func (c *Cluster) LinstorFailures() []string { return c.linstorFailures }

// isLinstorTable reports whether a support bundle has one of LINSTOR's tables under that name.
func isLinstorTable(name string) bool { return linstorFilePattern.MatchString(filepath.ToSlash(name)) }

// addClaims takes rows of namespace, name and volume. They give a volume the name that people know it by.
func (c *Cluster) addClaims(rows [][]string, implied string) {
	for _, r := range rows {
		o := row(cmp.Or(r[0], implied), r[1], corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound})
		o.Spec, _ = json.Marshal(map[string]string{"volumeName": r[2]}) // of strings
		c.add(kind{"", "persistentvolumeclaims"}, o, false)
	}
}
