package files

import (
	"errors"
	"regexp"
	"strings"

	"cozystack-exporter/internal/text"
)

var (
	// yamlKey begins a line at the top of a document, which a prompt, a fence or a warning cannot.
	yamlKey = regexp.MustCompile(`^["']?[a-z][\w.-]*["']?:(\s|$)`)
	// itemsPattern finds the first item of a list, and how it is indented.
	itemsPattern = regexp.MustCompile(`^items: *\n(?: *(?:#.*)?\n)*( *- )`)
)

// wholeYAML is the size up to which a list is parsed whole. A parser needs many times what it is given.
const wholeYAML = 256 << 10

func (r *reading) readYAML(content, margin string) (length int, err error) {
	length, keys := extentOfYAML(content, margin)
	if keys["items"] && keys["apiVersion"] && !keys["kind"] {
		return 0, errors.New("it is cut off: the line \"kind: List\" that ends a list is missing")
	}
	document := withoutMargin(content[:length], margin)
	if at := strings.Index("\n"+document[:min(len(document), wholeYAML)], "\nitems:"); at >= 0 && length > wholeYAML {
		if first := itemsPattern.FindStringSubmatch(document[at:]); first != nil {
			return length, r.readLongList(document[:at], document[at+len(first[0])-len(first[1]):], first[1])
		}
	}
	converted, err := convertYAML(document)
	if err != nil {
		return 0, err
	}
	return length, r.addDocument(converted, 0)
}

// extentOfYAML takes lines for as long as they can belong to one document, and notes those of its keys that tell a
// list.
func extentOfYAML(content, margin string) (length int, keys map[string]bool) {
	keys = map[string]bool{}
	for line := range strings.Lines(content) {
		bare, belongs := inMargin(line, margin)
		if !belongs {
			break
		}
		if length > 0 && isTopLine(bare) {
			key, _, _ := strings.Cut(bare, ":")
			// A key that comes again begins an object that was pasted without "---".
			if !yamlKey.MatchString(bare) || keys[key] {
				break
			}
		}
		if key, _, _ := strings.Cut(bare, ":"); isTopLine(bare) && yamlStart.MatchString(bare) {
			keys[key] = true
		}
		length += len(line)
	}
	return length, keys
}

// isTopLine is false for a line that is blank, indented, a comment or an item.
func isTopLine(line string) bool {
	isItem := strings.HasPrefix(line, "- ") || strings.TrimSpace(line) == "-"
	return line != "" && !strings.ContainsAny(line[:1], " \t#\n") && !isItem
}

func withoutMargin(document, margin string) string {
	if margin == "" {
		return document
	}
	var plain strings.Builder
	plain.Grow(len(document))
	for line := range strings.Lines(document) {
		bare, _ := inMargin(line, margin)
		plain.WriteString(bare)
	}
	return plain.String()
}

// readLongList parses each item alone, and then the keys before and after them. rest begins with the first dash.
func (r *reading) readLongList(before, rest, dash string) error {
	items := &list{reading: r}
	for strings.HasPrefix(rest, dash) {
		length := 0
		for line := range strings.Lines(rest) {
			if length > 0 && (strings.HasPrefix(line, dash) || isTopLine(line)) {
				break
			}
			length += len(line)
		}
		single, err := convertYAML(rest[:length])
		if err == nil {
			err = items.add(single[len("[") : len(single)-len("]")])
		}
		if err != nil {
			return err
		}
		rest = rest[length:]
	}
	head, err := convertYAML(before + rest)
	if err != nil {
		return err
	}
	return items.end(head)
}

func convertYAML(document string) ([]byte, error) {
	if len(document) > maxDocument {
		return nil, errLargeDocument
	}
	values := 0
	for _, separator := range []string{"\n", ",", "[", "{", "- ", "? "} {
		values += strings.Count(document, separator)
	}
	if values > maxValues {
		return nil, pastLimit("it has more than the limit of %d lines and values for one object in YAML", maxValues)
	}
	converted, err := text.YAMLToJSON(document, maxDocument)
	if errors.Is(err, text.ErrExpands) {
		return nil, limitError{err}
	}
	return converted, err
}
