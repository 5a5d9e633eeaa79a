package files

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"cozystack-exporter/internal/text"
)

const (
	// headSize is how much of a file decides whether the rest is worth reading.
	headSize = 64 << 10
	tarBlock = 512
)

// readStream reads text or an archive, compressed or not.
func (l *loader) readStream(f file, stream io.Reader) error {
	buffered, err := l.unpacked(stream)
	if err != nil {
		return damaged(err)
	}
	const tarMagicAt = 257
	head, err := buffered.Peek(headSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return damaged(err)
	case len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")):
		return damaged(l.readArchive(f, buffered))
	}
	start, _ := text.Read(bytes.NewReader(head), 1) // from memory, and within the limit
	isText := !strings.Contains(start, "\x00")
	switch {
	case f.named && !isText:
		return errors.New("neither a .tgz archive nor text in UTF-8, or in UTF-16 with a byte order mark; " +
			"unpack a .zip first")
	case !f.named && (!isText || !l.isWorthReading(f, start)):
		return l.skip(f)
	}
	content, err := text.Read(buffered, maxFileMiB)
	if errors.Is(err, text.ErrTooLarge) {
		return limitError{err}
	} else if err != nil {
		return damaged(err)
	}
	return l.readText(f, content)
}

func (l *loader) unpacked(stream io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReaderSize(stream, headSize)
	if magic, _ := buffered.Peek(2); !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered, nil
	}
	packed := &counter{Reader: buffered}
	plain, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	return bufio.NewReaderSize(&unpacker{counter{Reader: plain}, packed, &l.usage}, headSize), nil
}

var errNoEnd = errors.New("it ends between two files")

func damaged(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if corrupt || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) ||
		errors.Is(err, gzip.ErrHeader) || errors.Is(err, tar.ErrHeader) || errors.Is(err, errNoEnd) {
		return fmt.Errorf("the archive is truncated or damaged (%w); ask for it again", err)
	}
	return err
}

func (l *loader) readArchive(f file, stream io.Reader) error {
	if f.depth >= maxNesting {
		return pastLimit("archives are nested past the limit of %d", maxNesting)
	}
	counted := &counter{Reader: stream}
	for archive := tar.NewReader(counted); ; {
		before := counted.bytes
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && counted.bytes-before < tarBlock: // a whole archive ends in empty blocks
			return errNoEnd
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, stream) // to gzip's checksum
			return err
		case err != nil:
			return err
		}
		if err := l.readEntry(f.member(header.Name), header, archive); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return err
		}
	}
}

func (l *loader) readEntry(f file, header *tar.Header, content io.Reader) error {
	switch {
	case header.Size > maxUnpacked:
		return errTooLarge
	case header.Typeflag != tar.TypeReg:
		return l.countFile()
	case f.isKnownLog():
		return l.skip(f)
	default:
		return l.readMember(f, content)
	}
}

// member is a file in this archive.
func (f file) member(name string) file {
	return file{name: f.name + "/" + path.Clean(name), depth: f.depth + 1}
}

var errTooLarge = pastLimit("it unpacks to more than the limit of %d GiB", maxUnpacked>>30)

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
	all    *usage
}

func (u *unpacker) Read(into []byte) (int, error) {
	switch {
	case u.all.unpacked > maxUnpacked:
		return 0, errTooLarge
	case u.all.unpacked > ratioFrom && u.bytes > headSize*maxRatio && u.bytes > maxRatio*u.packed.bytes:
		return 0, pastLimit("it unpacks past the limit of %d times its size, as a compression bomb does", maxRatio)
	}
	n, err := u.counter.Read(into)
	u.all.unpacked += int64(n)
	return n, err
}
