package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"cozystack-exporter/internal/text"
)

// acceptVersion is the newest format of the file of accepted findings. Every
// earlier one must stay readable: testdata has a fixture for each.
const acceptVersion = 1

// maxAcceptMiB is also about the most that a ConfigMap holds.
const maxAcceptMiB = 1

// ReadAcceptances reads a file of accepted findings. An error names its line.
func ReadAcceptances(file io.Reader) ([]Acceptance, error) {
	content, err := text.Read(file, maxAcceptMiB)
	if err != nil {
		return nil, err
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(content))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, withLine(err)
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || !isNull(second.Content[0])) {
		return nil, cmp.Or(err, at(&second, "a second document begins; put all entries in one list"))
	}
	return readDocument(document.Content[0])
}

// withLine adds what the library leaves out of a syntax error on the first line.
func withLine(err error) error {
	if strings.HasPrefix(err.Error(), "yaml: found ") || strings.HasPrefix(err.Error(), "yaml: mapping ") {
		return fmt.Errorf("line 1: %w", err)
	}
	return err
}

func readDocument(root *yaml.Node) (entries []Acceptance, err error) {
	fields, err := fieldsOf(root, "field", "version", "accept")
	if err != nil || isNull(root) {
		return nil, err
	}
	if version := fields["version"]; version == nil || version.Value != strconv.Itoa(acceptVersion) {
		return nil, at(cmp.Or(version, root), "the file must say version: %d, the only one that this release reads",
			acceptVersion)
	}
	list := fields["accept"]
	if isNull(list) {
		return nil, nil
	}
	if list.Kind != yaml.SequenceNode {
		return nil, at(list, "accept must be a list, with a dash before each entry")
	}
	for _, node := range list.Content {
		entry, err := readEntry(node)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func readEntry(node *yaml.Node) (Acceptance, error) {
	fields, err := fieldsOf(node, "field", "check", "labels", "reason", "until")
	if err != nil {
		return Acceptance{}, err
	}
	e := Acceptance{
		line:   node.Line,
		check:  Name(valueOf(fields["check"])),
		reason: Sentence(strings.Join(strings.Fields(valueOf(fields["reason"])), " ")),
	}
	definition, known := Lookup(e.check)
	switch {
	case !known || !definition.HasFindings():
		return e, at(cmp.Or(fields["check"], node),
			"unknown check %.60q; use the name that the report gives the finding", e.check)
	case e.reason == "":
		return e, at(node, "the entry for %s needs a reason", e.check)
	}
	e.labels, err = readLabels(fields["labels"], definition)
	if err != nil || isNull(fields["until"]) {
		return e, err
	}
	e.until = valueOf(fields["until"])
	e.expires = expiryOf(e.until)
	if e.expires.IsZero() {
		return e, at(fields["until"],
			"until must be a date such as 2027-01-31 or a time such as 2027-01-31T18:00:00Z, not %.40q", e.until)
	}
	return e, nil
}

// expiryOf lets a date include its whole day. A time without a zone is in UTC, as in YAML.
func expiryOf(until string) time.Time {
	if day, err := time.Parse("2006-1-2", until); err == nil {
		return day.AddDate(0, 0, 1)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
		"2006-01-02T15:04Z07:00", "2006-01-02T15:04"} {
		if moment, err := time.Parse(layout, strings.Replace(until, " ", "T", 1)); err == nil {
			return moment
		}
	}
	return time.Time{}
}

// readLabels does not use path.Match, whose * would stop at the slash in a subject.
func readLabels(node *yaml.Node, d Definition) (map[string]*regexp.Regexp, error) {
	fields, err := fieldsOf(node, "label", strings.Fields(d.Labels)...)
	if err != nil {
		return nil, err
	}
	globs := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\[!`, "[^", `\[\^`, "[^", `\[`, "[", `\]`, "]")
	patterns := map[string]*regexp.Regexp{}
	for label, glob := range fields {
		patterns[label], err = regexp.Compile("^" + globs.Replace(regexp.QuoteMeta(glob.Value)) + "$")
		if err != nil || glob.Kind != yaml.ScalarNode {
			return nil, at(glob, "the label %s needs one value or glob, such as \"tenant-old*\"", label)
		}
	}
	return patterns, nil
}

// fieldsOf reads a map whose keys must be known, and appear once.
func fieldsOf(node *yaml.Node, noun string, known ...string) (map[string]*yaml.Node, error) {
	fields := map[string]*yaml.Node{}
	if isNull(node) {
		return fields, nil
	}
	node = cmp.Or(node.Alias, node)
	if node.Kind != yaml.MappingNode {
		return nil, at(node, "expected a map with the %ss %s", noun, strings.Join(known, ", "))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key := pair[0]; {
		case !slices.Contains(known, key.Value):
			return nil, at(key, "unknown %s %.60q; known are: %s", noun, key.Value,
				cmp.Or(strings.Join(known, ", "), "none"))
		case fields[key.Value] != nil:
			return nil, at(key, "%s is given twice", key.Value)
		default:
			fields[key.Value] = cmp.Or(pair[1].Alias, pair[1])
		}
	}
	return fields, nil
}

func isNull(node *yaml.Node) bool { return node == nil || node.Tag == "!!null" }

func valueOf(node *yaml.Node) string {
	if isNull(node) {
		return ""
	}
	return node.Value
}

func at(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}
