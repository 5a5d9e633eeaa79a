package files

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// yamlStart matches the first line of an object. kubectl sorts keys, but people do not.
	yamlStart = regexp.MustCompile(`^(- )?(\{ ?)?["']?(apiVersion|kind|metadata|items)["']?:(\s|$)`)
	jsonStart = regexp.MustCompile(`^(?:(\[\s*)*\{\s*"|\[\s*\[\s*[\[\]])`)
)

// startSize is how much of a text shows whether a document begins there.
const startSize = 1024

// readerAt returns what reads the document at the start of a text, or nil. A reader says how long that is.
func (r *reading) readerAt(content, margin string) func(content, margin string) (length int, err error) {
	start := content[len(margin):min(len(content), len(margin)+startSize)]
	switch {
	case start == "" || start[0] == '\n':
		return nil
	case jsonStart.MatchString(start):
		return r.readJSON
	case yamlStart.MatchString(start):
		return r.readYAML
	case descriptionStart.MatchString(start):
		return r.readDescription
	default:
		return nil
	}
}

// readDocuments takes the YAML, the JSON and the descriptions out of a text, and returns the other lines.
// A document without objects is among those: it may hold status, as Ansible's does.
func (r *reading) readDocuments(content string) (rest string, err error) {
	var others strings.Builder
	otherLines := 0
	for number := 1; content != ""; {
		line, _, _ := strings.Cut(content, "\n")
		margin := line[:len(line)-len(strings.TrimLeft(line, " \t>"))]
		length, before := min(len(line)+1, len(content)), r.found
		if read := r.readerAt(content, margin); read != nil {
			if length, err = read(content, margin); err != nil {
				return "", fmt.Errorf("the document that begins on line %d: %w", number, err)
			}
		}
		lines := strings.Count(content[:length], "\n")
		if r.found == before {
			otherLines += lines
			if otherLines > maxOtherLines || others.Len()+length > maxOtherMiB<<20 {
				return "", pastLimit("more than the limit of %d lines or %d MiB of tables and other text",
					maxOtherLines, maxOtherMiB)
			}
			others.WriteString(content[:length])
		}
		number += lines
		content = content[length:]
	}
	return others.String(), nil
}

// inMargin returns a line without the margin of its document. A blank line belongs to any.
func inMargin(line, margin string) (bare string, belongs bool) {
	bare, belongs = strings.CutPrefix(line, margin)
	if !belongs && strings.Trim(line, " \t>\n") == "" {
		return "\n", true
	}
	return bare, belongs
}
