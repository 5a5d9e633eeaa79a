package files

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cozystack-exporter/internal/kube"
)

// kubectl describe prints a custom resource with its keys in order, spelled as words, and with no dash before an item.

var (
	descriptionStart = regexp.MustCompile(`^Name: +[a-z0-9][a-z0-9.-]*\s+[>\s]*Namespace:`)
	fieldPattern     = regexp.MustCompile(`^( *)([A-Za-z][\w ./-]*):(?: +|$)`)
	labelPattern     = regexp.MustCompile(`^(?:Labels:)? +([\w./-]+)=(\S*)$`)
)

// readDescription takes a HelmRelease or a Package. For any other kind it takes one line, and finds nothing.
func (r *reading) readDescription(content, margin string) (length int, err error) {
	d := &description{root: map[string]any{}, labels: map[string]any{}}
	d.open = []level{{indent: -1, fields: d.root}}
	for line := range strings.Lines(content) {
		bare, _ := inMargin(line, margin)
		if !d.take(strings.TrimRight(bare, " \n")) {
			break
		}
		if length += len(line); length > maxDocument {
			return 0, errLargeDocument
		}
	}
	if kind := d.root["kind"]; kind != "HelmRelease" && kind != "Package" {
		line, _, _ := strings.Cut(content, "\n")
		return min(len(line)+1, len(content)), nil
	}
	if !d.isWhole() {
		return 0, errors.New("it is cut off before the end of its conditions")
	}
	r.covers = false // people describe what fails
	raw := d.encode()
	object, _ := kube.Decode[document](raw)
	object.Described = true
	return length, errors.Join(r.keep(len(raw)), r.addObject(kindOf(object.APIVersion, object.Kind), &object))
}

type description struct {
	root, labels map[string]any
	// open are the objects that the next line can belong to, from the outermost.
	open []level
	// section is the last key at the top.
	section string
	// pastConditions is true once the status has gone on after them.
	pastConditions bool
	// inValues is true while they are passed over: their keys are no longer their own.
	inValues bool
	message  *strings.Builder
}

type level struct {
	indent int
	fields map[string]any
	// items is set for a list, of which fields is the last. last is the key that came last.
	items *[]any
	last  string
}

// take reports whether a line still belongs to the description.
func (d *description) take(line string) bool {
	field := fieldPattern.FindStringSubmatch(line)
	var indent int
	var key, value string
	if field != nil {
		indent, key, value = len(field[1]), camelCase(field[2]), line[len(field[0]):]
	}
	switch {
	case field != nil && indent == 0 && (key == "events" || (key == "name" && d.root["name"] != nil)):
		d.root["ended"] = key == "events"
		return false
	case d.inValues && line != "Status:" && (indent != 2 || key != "waitStrategy"):
	case d.message != nil && (indent != 4 || !slices.Contains([]string{"observedGeneration", "reason", "status"}, key)):
		d.message.WriteString("\n" + line)
	case field == nil && line != "" && !strings.HasPrefix(line, " ") && d.section == "status":
		return false
	case field != nil && (indent == 0 || (d.section != "labels" && d.section != "annotations")):
		d.add(indent, key, value)
	}
	if label := labelPattern.FindStringSubmatch(line); label != nil && d.section == "labels" {
		d.labels[label[1]] = label[2]
	}
	return true
}

func (d *description) add(indent int, key, value string) {
	const maxDepth = 16
	if d.message != nil {
		d.open[len(d.open)-1].fields["message"] = strings.TrimSpace(d.message.String())
	}
	d.message = nil
	for indent <= d.open[len(d.open)-1].indent {
		d.open = d.open[:len(d.open)-1]
	}
	if indent == 0 {
		d.section = key
	}
	fields := d.open[len(d.open)-1].fieldsFor(key)
	d.inValues = indent == 2 && key == "values"
	d.pastConditions = d.pastConditions || (d.section == "status" && indent == 2 && key > "conditions")
	switch {
	case d.inValues || len(d.open) > maxDepth:
	case key == "message" && d.section == "status":
		d.message = &strings.Builder{}
		d.message.WriteString(value)
	case value != "":
		fields[key] = scalar(key, value)
	case slices.Contains([]string{"conditions", "dependsOn", "history", "entries", "ownerReferences"}, key):
		items := &[]any{}
		fields[key] = items
		d.open = append(d.open, level{indent: indent, items: items})
	case indent == 0 && key == "namespace": // of a Package
	default:
		inner := map[string]any{}
		fields[key] = inner
		d.open = append(d.open, level{indent: indent, fields: inner})
	}
}

// fieldsFor begins the next item of a list where a key is out of order.
func (l *level) fieldsFor(key string) map[string]any {
	if l.items != nil && (l.fields == nil || key <= l.last) {
		l.fields = map[string]any{}
		*l.items = append(*l.items, l.fields)
	}
	l.last = key
	return l.fields
}

// camelCase undoes kubectl's spelling of a key. It leaves one with a dot as it is, and so does this.
func camelCase(words string) string {
	first, rest, _ := strings.Cut(words, " ")
	if strings.Contains(words, ".") {
		return words
	}
	return strings.ToLower(first) + strings.ReplaceAll(rest, " ", "")
}

func scalar(key, value string) any {
	if number, err := strconv.ParseInt(value, 10, 64); err == nil && strings.HasSuffix(key, "eneration") {
		return number
	}
	if slices.Contains([]string{"suspend", "force", "disableWait", "ready"}, key) {
		return value == "true"
	}
	return value
}

// isWhole takes a description whose Events were left out, if something follows its conditions.
func (d *description) isWhole() bool {
	return d.root["ended"] == true || d.pastConditions
}

func (d *description) encode() []byte {
	described, _ := d.root["metadata"].(map[string]any)
	metadata := map[string]any{"name": d.root["name"], "namespace": d.root["namespace"], "labels": d.labels}
	for _, key := range []string{"creationTimestamp", "deletionTimestamp", "generation", "resourceVersion", "uid"} {
		metadata[key] = described[key]
	}
	raw, _ := json.Marshal(map[string]any{ // of plain values
		"apiVersion": d.root["apiVersion"], "kind": d.root["kind"],
		"metadata": metadata, "spec": d.root["spec"], "status": d.root["status"],
	})
	return raw
}
