package files

import (
	"regexp"
	"strings"

	"cozystack-exporter/internal/kube"
)

// file is one that is about to be read.
type file struct {
	// name has slashes, and leads through the archives that hold it. depth counts those.
	name  string
	depth int
	// named is true if the user asked for this very file.
	named bool
}

func endsIn(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|/)(?:` + strings.Join(alternatives, "|") + `)$`)
}

// What Cozystack's support bundle holds, by its path.
var (
	// Helm's own record is among the logs: it holds passwords, and nothing that is judged.
	logPattern = endsIn(`\._[^/]*`, `\.DS_Store`, `logs-[^/]*\.txt`, `helm-release\.json`,
		`(kubernetes|cert-manager)/.+/describe\.txt`, `kubernetes/events[^/]*\.txt`,
		`(cozystack|flux|cert-manager|kamaji|objectstorage|linstor)/[^/]+\.log`,
		`linstor/error-reports/.+`, `linstor/[^/]+\.tgz`, `sandbox-host/.+`)
	// A list is judged, so one that holds nothing has failed, unless it says that there is nothing.
	listPattern = endsIn(`kubernetes/(helmreleases|packages|packagesources|pods|nodes)\.txt`,
		`flux/((oci|git|helm)repositories|externalartifacts)\.yaml`)
	// A bundle has these for failing objects alone.
	onlyFailingPattern = endsIn(`(hr|package|packagesource|pod|node|namespace|vm|vmi|pvc|service)\.yaml`)
	// A side file may hold nothing that is judged.
	sidePattern = endsIn(`summary\.txt`, `cozystack/image\.txt`,
		`kubernetes/(version|namespaces|vms|vmis|services|pvcs|csr)\.txt`, `kubernetes/(tenant-)?csr/.+`,
		`kubernetes/pods/.+/[A-Z-]+\.txt`, `flux/((oci|git|helm)repositories|externalartifacts)\.txt`,
		`(cozystack-apps|cert-manager|kamaji|objectstorage|linstor)/[\w-]+\.(txt|yaml)`,
		`cert-manager/certificates/.+`)
	// The collector writes these where it could not read something.
	failurePattern = endsIn(`(kubernetes|kubernetes/pods|flux|cozystack/configs)/COLLECTION-(FAILED|TRUNCATED)\.txt`)

	generatedPattern = regexp.MustCompile(`(?m)^Generated: (\S+)`)
	nothingPattern   = regexp.MustCompile(`No resources found|doesn't have a resource type|items: \[\]`)
	relevantPattern  = regexp.MustCompile(`(?m)^[\s{\[>-]*"?(apiVersion|kind|API Version)"?:|"apiVersion"|` +
		`^\W*(NAMESPACE\s+)?NAME\s.*(READY|STATUS)\s|\s(True|False|Unknown)\s|\s\d+/\d+\s+[A-Z]|` +
		`\A\s*\[\s*(\[|\{\s*"ret_code")|` + linstorTablePattern.String() + `|` + statusPattern.String() + `|` +
		failedReadPattern.String() + `|` + regexp.QuoteMeta(cutMark))
)

func (f file) isKnownLog() bool { return logPattern.MatchString(f.name) }

func (f file) isSideFile() bool { return sidePattern.MatchString(f.name) || f.isList() }

func (f file) isList() bool { return listPattern.MatchString(f.name) }

// listsAll is false for a file that exists only because its object fails.
func (f file) listsAll() bool { return f.named || !onlyFailingPattern.MatchString(f.name) }

// bundle is the folder of the bundle that has this as a list or as a failing object, if one does.
func (f file) bundle() string {
	at := strings.LastIndex(f.name, "kubernetes/")
	if at < 0 || (!f.isList() && f.listsAll()) {
		return ""
	}
	return f.name[:at] + "kubernetes"
}

// isWorthReading goes by the start of a file, and notes what a bundle says there about itself.
func (l *loader) isWorthReading(f file, start string) bool {
	if groups := generatedPattern.FindStringSubmatch(start); groups != nil && strings.HasSuffix(f.name, "summary.txt") {
		l.generated = kube.Later(l.generated, kube.Time(groups[1]))
		return false // it quotes rows that the lists have whole
	}
	if isLinstorTable(f.name) && !linstorTablePattern.MatchString(start) {
		l.linstorFailures = append(l.linstorFailures, f.name)
	}
	return f.isList() || !f.listsAll() || failurePattern.MatchString(f.name) || relevantPattern.MatchString(start)
}

// explainEmpty deals with a file in which nothing was found.
func (l *loader) explainEmpty(f file, content string) error {
	switch expected := f.isList() || !f.listsAll(); {
	case failurePattern.MatchString(f.name):
		l.noteDamage(f, "failed_read", "it says that part of the bundle could not be collected")
	case expected && !nothingPattern.MatchString(content) && !strings.Contains(content, "(NotFound)"):
		l.noteDamage(f, "failed_read", "it holds nothing of what it was collected for")
	case expected:
		l.skipped++
	default:
		return l.skip(f)
	}
	return nil
}
