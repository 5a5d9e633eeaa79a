package files

import (
	"cmp"
	"regexp"

	corev1 "k8s.io/api/core/v1"
)

// What LINSTOR's client prints is only recognised here. The storage domain reads it.
var (
	// A list comes in two arrays, and an error of the API in one.
	linstorJSONPattern  = regexp.MustCompile(`^\[\s*(\[\s*[{\]]|\{\s*"ret_code")`)
	linstorTablePattern = regexp.MustCompile(`[|┊] *(ResourceName|NodeType|StoragePool) *[|┊]`)
	linstorFilePattern  = regexp.MustCompile(`(^|/)linstor/(nodes|resources|storage-pools)\.txt$`)

	claimPattern = regexp.MustCompile(rowStart + `Bound (\S+)`)
)

// LinstorTexts returns what the files hold of LINSTOR's lists: each JSON document alone, and texts with tables.
func (c *Cluster) LinstorTexts() []Text { return c.linstorTexts }

// LinstorFailures names the files of a support bundle that should hold one of LINSTOR's tables, and do not.
func (c *Cluster) LinstorFailures() []string { return c.linstorFailures }

// isLinstorTable reports whether a support bundle has one of LINSTOR's tables under that name.
func isLinstorTable(name string) bool { return linstorFilePattern.MatchString(name) }

// addClaims takes rows of namespace, name and volume. They give a volume the name that people know it by.
func (r *reading) addClaims(rows [][]string, implied string) error {
	for _, claim := range rows {
		s := row(cmp.Or(claim[0], implied), claim[1], map[string]string{"volumeName": claim[2]},
			corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound})
		if err := r.recordAside(kind{"", "persistentvolumeclaims"}, s); err != nil {
			return err
		}
	}
	return nil
}
