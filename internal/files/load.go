package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cozystack-exporter/internal/kube"
)

// loader is a Cluster in the making.
type loader struct {
	*Cluster
	usage
	histories map[kind]map[kube.Key]*history
	// twins compares the objects that all files have in two copies.
	twins twins
	// texts counts those that were begun, and so gives each a number.
	texts int
}

// Load reads files, folders and archives. The path "-" is stdin. asOf may be zero.
func Load(paths []string, stdin io.Reader, asOf time.Time) (*Cluster, error) {
	l := &loader{
		Cluster:   &Cluster{covered: map[kind]map[string]bool{}, asOf: asOf},
		histories: map[kind]map[kube.Key]*history{},
	}
	for _, path := range paths {
		if err := l.readNamed(path, stdin); err != nil {
			return nil, err
		}
	}
	if l.twins.differ() {
		return nil, errTwoClusters
	}
	l.settle()
	return l.Cluster, nil
}

var errNothing = errors.New("found no Kubernetes objects, no table of HelmReleases, Packages or pods, " +
	"no list of LINSTOR and no output of ovn-appctl cluster/status")

// readNamed requires that what the user named holds something to judge.
func (l *loader) readNamed(path string, stdin io.Reader) (err error) {
	read, damaged := l.read, len(l.damage)
	if path == "-" {
		path = "standard input"
		err = l.readStream(file{name: path, named: true}, stdin)
	} else {
		err = l.readPath(path, nil)
	}
	switch {
	case err != nil:
	case l.read > read:
		return nil
	case len(l.damage) > damaged:
		err = errors.New(l.damage[damaged].why)
	default:
		err = errNothing
	}
	return fmt.Errorf("%s: %w", path, err)
}

// readPath follows links. ancestors are the folders that led here, so none means that the user named this one.
func (l *loader) readPath(name string, ancestors []os.FileInfo) error {
	f := file{name: filepath.ToSlash(name), named: len(ancestors) == 0}
	info, err := os.Stat(name)
	switch {
	case f.named && err != nil:
		return err
	case err == nil && info.IsDir():
		return l.readFolder(name, info, ancestors)
	case !f.named && (err != nil || !info.Mode().IsRegular() || f.isKnownLog()):
		return l.skip(f)
	}
	stream, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	if f.named {
		return l.readStream(f, stream)
	}
	return l.readMember(f, stream)
}

func (l *loader) readFolder(name string, info os.FileInfo, ancestors []os.FileInfo) error {
	if slices.ContainsFunc(ancestors, func(ancestor os.FileInfo) bool { return os.SameFile(ancestor, info) }) {
		return fmt.Errorf("the link %s makes a loop", name)
	}
	entries, err := os.ReadDir(name)
	err = cmp.Or(err, l.countFile())
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := l.readPath(filepath.Join(name, entry.Name()), append(ancestors, info)); err != nil {
			return err
		}
	}
	return nil
}

// readMember reads a file that nobody named. Its damage is a finding, so that the others are still judged.
func (l *loader) readMember(f file, stream io.Reader) error {
	err := l.readStream(f, stream)
	if _, fatal := errors.AsType[limitError](err); fatal || errors.Is(err, errTwoClusters) {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	if err != nil {
		l.noteDamage(f, "malformed", err.Error())
	}
	return l.countFile()
}

// skip passes a file over. It becomes a gap unless it is known to hold nothing that is judged.
func (l *loader) skip(f file) error {
	l.skipped++
	if !f.named && !f.isKnownLog() && !f.isSideFile() {
		l.unread = append(l.unread, f.name)
	}
	return l.countFile()
}

// noteDamage keeps the first of each file.
func (l *loader) noteDamage(f file, reason, why string) {
	if last := len(l.damage) - 1; last < 0 || l.damage[last].file != f.name {
		l.damage = append(l.damage, damage{f.name, reason, why})
	}
}
