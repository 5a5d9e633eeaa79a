// Package text reads files as people save them, within limits.
package text

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
	yamlnode "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/yaml"
)

// The ways in which YAML is refused. The parser's own words could quote a value.
var (
	ErrExpands   = errors.New("its YAML aliases expand past the limit")
	ErrMalformed = errors.New("it is not valid YAML")
)

// Decoded turns UTF-8, or UTF-16 with a byte order mark, into plain UTF-8.
func Decoded(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// ErrTooLarge is the start of the refusal of a file that is past its limit.
var ErrTooLarge = errors.New("larger than the limit")

// Read returns the whole text, with plain line ends and plain indentation, and without a terminal's codes.
func Read(file io.Reader, limitMiB int) (string, error) {
	var content pieces
	size, err := io.Copy(&content, io.LimitReader(Decoded(file), int64(limitMiB)<<20+1))
	if err == nil && size > int64(limitMiB)<<20 {
		err = fmt.Errorf("%w of %d MiB", ErrTooLarge, limitMiB)
	}
	if err != nil {
		return "", err
	}
	plain := strings.Join(content, "")
	// One by one, as each then copies the text only if it must.
	for _, change := range [][2]string{{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\ufeff", ""}} {
		plain = strings.ReplaceAll(plain, change[0], change[1])
	}
	return withPlainLayout(withoutCodes(plain)), nil
}

// pieces gathers a text without the spare room and the copies of a buffer that grows.
type pieces []string

func (p *pieces) Write(piece []byte) (int, error) {
	*p = append(*p, string(piece))
	return len(piece), nil
}

// withoutCodes goes line by line, so that a code which never ends takes no other line with it.
func withoutCodes(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text))
	for line := range strings.SplitSeq(text, "\n") {
		plain.WriteString(ansi.Strip(line) + "\n")
	}
	return strings.TrimSuffix(plain.String(), "\n")
}

const noBreakSpace = "\u00a0"

var (
	// A chat that keeps the indentation of a paste turns it into no-break spaces. Some turn every space.
	turnedIndentPattern = regexp.MustCompile(`(?m)^[>-]? ?\x{a0}`)
	turnedSpacePattern  = regexp.MustCompile(`(?m)^[ \x{a0}-]*"?\w+"?:\x{a0}`)
	indentPattern       = regexp.MustCompile(`(?m)^[ \x{a0}>-]+`)
)

// PlainSpaces is for text in which a no-break space cannot be part of a value.
func PlainSpaces(text string) string { return strings.ReplaceAll(text, noBreakSpace, " ") }

// withPlainLayout undoes what a chat did, and leaves the no-break spaces that belong to values.
func withPlainLayout(text string) string {
	switch {
	case !strings.Contains(text, noBreakSpace):
		return text
	case turnedSpacePattern.MatchString(text):
		return PlainSpaces(text)
	case turnedIndentPattern.MatchString(text):
		return indentPattern.ReplaceAllStringFunc(text, PlainSpaces)
	default:
		return text
	}
}

// YAMLToJSON converts a document, unless its aliases would take it past a number of bytes.
func YAMLToJSON(document string, limit int) ([]byte, error) {
	// Only an alias makes a document outgrow its text.
	if strings.Contains(document, "&") && strings.Contains(document, "*") {
		var root yamlnode.Node
		if err := yamlnode.Unmarshal([]byte(document), &root); err != nil {
			return nil, malformed(err)
		}
		if !expandsWithin(&root, &limit, maxDepth) {
			return nil, ErrExpands
		}
	}
	converted, err := yaml.YAMLToJSON([]byte(document))
	if err != nil {
		return nil, malformed(err)
	}
	return converted, nil
}

var linePattern = regexp.MustCompile(`^yaml: (line \d+)`)

func malformed(err error) error {
	if line := linePattern.FindStringSubmatch(err.Error()); line != nil {
		return fmt.Errorf("%w, at its %s", ErrMalformed, line[1])
	}
	return ErrMalformed
}

// maxDepth ends an alias of itself long before its size would.
const maxDepth = 1000

// expandsWithin follows aliases without copying what they point to.
func expandsWithin(node *yamlnode.Node, budget *int, depth int) bool {
	*budget -= 2 + len(node.Value)
	if *budget < 0 || depth == 0 {
		return false
	}
	if node.Alias != nil {
		return expandsWithin(node.Alias, budget, depth-1)
	}
	for _, child := range node.Content {
		if !expandsWithin(child, budget, depth-1) {
			return false
		}
	}
	return true
}
