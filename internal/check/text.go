package check

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out line breaks, terminal escapes and other invisible characters.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
	}
	return out.String()
}

const (
	// maxName is past the longest namespace/name that Kubernetes allows.
	maxName = 320
	// maxSentence holds a full List of such names.
	maxSentence = 4000
)

// Label makes text from the cluster fit to be a label or a cell: printable, and
// no longer than a real name. What is cut leaves a hash, so two names stay two.
func Label(text string) string {
	if len(text) > maxName {
		sum := sha256.Sum256([]byte(text))
		text = fmt.Sprintf("%.60s...%x", text, sum[:4])
	}
	return Printable(text)
}

// Sentence makes text that holds names from the cluster printable, and bounds it.
func Sentence(text string) string {
	if len(text) > maxSentence {
		text = fmt.Sprintf("%.*s...", maxSentence/2, text)
	}
	return Printable(text)
}

// Count spells a number with its noun, such as "1 release" or "2 releases".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// List joins names for a sentence, and counts those past the first few.
func List(names []string) string { return ListSome(names, 8) }

// ListOf is List for things that can name themselves.
func ListOf[T fmt.Stringer](items []T) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return List(names)
}

// ListSome is List with a number of names to show.
func ListSome(names []string, shown int) string {
	first := make([]string, min(len(names), shown))
	for i := range first {
		first[i] = Label(names[i])
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(first, ", "), len(names)-shown)
	}
	return strings.Join(first, ", ")
}

// Remarks gathers the names that one remark applies to.
type Remarks map[string][]string

// Add records a remark about a name.
func (r Remarks) Add(remark, name string) { r[remark] = append(r[remark], name) }

// Lines has one line for each remark.
func (r Remarks) Lines() []string {
	var lines []string
	for _, remark := range slices.Sorted(maps.Keys(r)) {
		lines = append(lines, fmt.Sprintf("%s (%s)", List(r[remark]), remark))
	}
	return lines
}
