package finding

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Printable spells out line breaks, terminal escapes and other invisible characters.
func Printable(text string) string {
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

// List joins names for a sentence, and counts those past the first few.
func List(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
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
