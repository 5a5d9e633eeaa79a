package files

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/text"
)

// The limits on input. A real support bundle has some thousand files and some
// hundred MB, nearly all of it logs, and compresses about 20 to 1.
const (
	maxFileMiB    = 128
	maxObjectsMiB = 512
	maxFiles      = 200_000
	maxUnpacked   = 8 << 30
	// maxRatio applies past ratioFrom. gzip reaches 1,030 on a run of one byte, and about 400 on one repeated line.
	maxRatio, ratioFrom = 700, 128 << 20
	// headSize is how much of a file decides whether the rest is worth reading.
	headSize = 16 << 10
)

// limitError ends the reading even inside a folder, where other damage is a finding.
type limitError struct{ error }

// Load reads files, folders and archives. The path "-" is stdin. asOf may be zero.
func Load(paths []string, stdin io.Reader, asOf time.Time) (*Cluster, error) {
	c := &Cluster{objects: map[kind]map[kube.Key]saved{}, covered: map[kind]map[string]bool{}, asOf: asOf}
	for _, name := range paths {
		before := c.read
		var err error
		if name == "-" {
			name = "standard input"
			err = c.readStream("standard input", stdin)
		} else {
			err = c.readPath(name, nil)
		}
		if err == nil && c.read == before {
			err = errors.New(
				"found no Kubernetes objects, no table of HelmReleases or pods, no list of LINSTOR " +
					"and no output of ovn-appctl cluster/status")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return c, nil
}

// readPath follows links. ancestors are the folders that led here, so none means that the user named this one.
func (c *Cluster) readPath(name string, ancestors []os.FileInfo) error {
	info, err := os.Stat(name)
	switch {
	case len(ancestors) > 0 &&
		(errors.Is(err, os.ErrNotExist) ||
			(err == nil && !info.IsDir() && (!info.Mode().IsRegular() || isUnrelated(name)))):
		return c.skip()
	case err != nil:
		return err
	case info.IsDir():
		return c.readFolder(name, info, ancestors)
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if len(ancestors) > 0 {
		return c.readMember(name, file)
	}
	return c.readStream(name, file)
}

func (c *Cluster) readFolder(name string, info os.FileInfo, ancestors []os.FileInfo) error {
	if slices.ContainsFunc(ancestors, func(ancestor os.FileInfo) bool { return os.SameFile(ancestor, info) }) {
		return fmt.Errorf("the link %s makes a loop", name)
	}
	entries, err := os.ReadDir(name)
	err = cmp.Or(err, c.count())
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := c.readPath(filepath.Join(name, entry.Name()), append(ancestors, info)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) skip() error {
	c.skipped++
	return c.count()
}

func (c *Cluster) count() error {
	c.visited++
	if c.visited > maxFiles {
		return fmt.Errorf("more than the limit of %d files", maxFiles)
	}
	return nil
}

// readStream reads what the user named: text, or an archive, compressed or not.
func (c *Cluster) readStream(name string, stream io.Reader) error {
	buffered := bufio.NewReaderSize(stream, 1<<16)
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		packed := &counter{Reader: buffered}
		unpacked, err := gzip.NewReader(bufio.NewReaderSize(packed, 1<<16))
		if err != nil {
			return damaged(err)
		}
		buffered = bufio.NewReaderSize(&unpacker{counter{Reader: unpacked}, packed}, 1<<16)
	}
	const tarMagicAt = 257
	head, err := buffered.Peek(headSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return damaged(err)
	case len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")):
		return damaged(c.readArchive(buffered))
	case strings.Contains(decoded(head), "\x00"):
		return errors.New("neither a .tgz archive nor text in UTF-8, or in UTF-16 with a byte order mark")
	}
	content, err := text.Read(buffered, maxFileMiB)
	if err != nil {
		return damaged(err)
	}
	return c.readText(name, content, true)
}

func decoded(head []byte) string {
	content, _ := text.Read(bytes.NewReader(head), 1)
	return content
}

func damaged(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if corrupt || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) ||
		errors.Is(err, gzip.ErrHeader) || errors.Is(err, tar.ErrHeader) {
		return fmt.Errorf("the archive is truncated or damaged (%w); ask for it again", err)
	}
	return err
}

func (c *Cluster) readArchive(stream io.Reader) error {
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, stream) // to gzip's checksum
			return err
		case err != nil:
			return err
		case header.Size > maxUnpacked:
			return errTooLarge
		case header.Typeflag != tar.TypeReg:
			err = c.count()
		case isUnrelated(header.Name):
			err = c.skip()
		default:
			err = c.readMember(header.Name, archive)
		}
		if err != nil {
			return err
		}
	}
}

var errTooLarge = fmt.Errorf("it unpacks to more than the limit of %d GiB", maxUnpacked>>30)

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(into []byte) (int, error) {
	n, err := c.Reader.Read(into)
	c.bytes += int64(n)
	return n, err
}

// unpacker ends a compression bomb early.
type unpacker struct {
	counter
	packed *counter
}

func (u *unpacker) Read(into []byte) (int, error) {
	switch {
	case u.bytes > maxUnpacked:
		return 0, errTooLarge
	case u.bytes > ratioFrom && u.bytes > maxRatio*u.packed.bytes:
		return 0, fmt.Errorf("it unpacks past the limit of %d times its size, as a compression bomb does", maxRatio)
	default:
		return u.counter.Read(into)
	}
}
