package files

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/text"
)

// maxDocument bounds one YAML document, with its aliases expanded. etcd holds no
// object over 1.5 MiB, and a larger List is read item by item.
const maxDocument = 8 << 20

var (
	// yamlStart matches the first line of an object. kubectl sorts keys, but people do not.
	yamlStart = regexp.MustCompile(`^(- )?["']?(apiVersion|kind|metadata|items)["']?:(\s|$)`)
	// yamlLine matches any line that can follow it, which a prompt, a fence or a warning cannot.
	yamlLine  = regexp.MustCompile(`^($|\s|#|-( |$)|["']?[a-z][\w.-]*["']?:(\s|$))`)
	jsonStart = regexp.MustCompile(`^((\[\s*){0,2}\{\s*"|\[\s*\[\s*\])`)
)

// splitDocuments hands each YAML or JSON document in a text to use, as JSON, and returns the other lines.
func splitDocuments(content string, use func(document []byte) error) (rest string, err error) {
	var others strings.Builder
	for number := 1; content != ""; {
		line, _, _ := strings.Cut(content, "\n")
		bare := strings.TrimLeft(line, " \t>")
		margin := line[:len(line)-len(bare)]
		length := min(len(line)+1, len(content))
		switch {
		case jsonStart.MatchString(content[len(margin):min(len(content), len(margin)+256)]):
			length, err = readJSON(content, len(margin), use)
		case yamlStart.MatchString(bare):
			length, err = readYAML(content, margin, use)
		default:
			others.WriteString(content[:length])
		}
		if err != nil {
			return "", fmt.Errorf("the document that begins on line %d: %w", number, err)
		}
		number += strings.Count(content[:length], "\n")
		content = content[length:]
	}
	return others.String(), nil
}

func readJSON(content string, start int, use func([]byte) error) (length int, err error) {
	var document json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(content[start:]))
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return 0, errors.New("it is cut off")
	case err != nil:
		return 0, errors.New("it is not valid JSON, or is cut off") // the decoder's words could quote a value
	}
	return start + int(decoder.InputOffset()), use(document)
}

// readYAML takes lines for as long as they can belong to one document, without the margin of the first.
func readYAML(content, margin string, use func([]byte) error) (length int, err error) {
	var document strings.Builder
	keys := map[string]bool{}
	for line := range strings.Lines(content) {
		bare, inMargin := strings.CutPrefix(line, margin)
		if strings.Trim(line, " \t>\n") == "" && !inMargin {
			bare, inMargin = "\n", true
		}
		key, _, _ := strings.Cut(bare, ":")
		// A key that comes again begins an object that was pasted without "---".
		if !inMargin || !yamlLine.MatchString(bare) || (keys[key] && yamlStart.MatchString(bare)) {
			break
		}
		if !strings.ContainsAny(bare[:1], " -#\n") {
			keys[key] = true
		}
		document.WriteString(bare)
		length += len(line)
	}
	if keys["items"] && keys["apiVersion"] && !keys["kind"] {
		return 0, errors.New("it is cut off: the line \"kind: List\" that ends a list is missing")
	}
	return length, convertYAML(document.String(), use)
}

func convertYAML(document string, use func([]byte) error) error {
	pieces := []string{document}
	if _, items, isList := strings.Cut(document, "items:\n- "); isList && len(document) > maxDocument/8 {
		// A parser needs many times the size of what it is given.
		items, _, _ = strings.Cut(items, "\nkind: ")
		pieces = strings.Split(items, "\n- ")
		for i := range pieces {
			pieces[i] = "- " + pieces[i] + "\n"
		}
	}
	for _, piece := range pieces {
		if len(piece) > maxDocument {
			return limitError{fmt.Errorf("it is larger than the limit of %d MiB for one YAML document",
				maxDocument>>20)}
		}
		converted, err := text.YAMLToJSON(piece, maxDocument)
		if errors.Is(err, text.ErrExpands) {
			return limitError{err}
		}
		if err == nil {
			err = use(converted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// document is an object or a list.
type document struct {
	kube.Object
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Items      []json.RawMessage `json:"items"`
}

var timePattern = regexp.MustCompile(
	`"(?:creationTimestamp|lastTransitionTime|lastUpdateTime|lastDeployed|startedAt|finishedAt)":\s*"([^"]+)"`)

// addDocument returns the number of objects in it. The items of a typed list have the kind that is implied.
func (c *Cluster) addDocument(raw []byte, implied kind, covers bool) (found int, err error) {
	d, _ := kube.Decode[document](raw)
	if raw[0] == '[' {
		d.Items, _ = kube.Decode[[]json.RawMessage](raw)
	}
	var own kind
	if name := strings.TrimSuffix(d.Kind, "List"); name != "" {
		own = kindOf(d.APIVersion, name)
	}
	for _, item := range d.Items {
		n, err := c.addDocument(item, own, covers)
		found += n
		if err != nil {
			return found, err
		}
	}
	switch k := cmp.Or(own, implied); {
	case d.Items != nil || strings.HasSuffix(d.Kind, "List") || k.plural == "":
		return found, nil
	case d.Metadata.Name == "":
		return 0, fmt.Errorf("an object of the kind %.60q has no name, so it is cut off or malformed", d.Kind)
	default:
		c.add(k, saved{Object: &d.Object}, covers)
		return 1, c.account(&d.Object, len(raw))
	}
}

// account notes an object's size and times. Its spec is left out: a time there can lie ahead.
func (c *Cluster) account(o *kube.Object, size int) error {
	times := []time.Time{c.newest, o.Created(), kube.Time(o.Metadata.DeletionTimestamp)}
	for _, groups := range timePattern.FindAllSubmatch(o.Status, -1) {
		times = append(times, kube.Time(string(groups[1])))
	}
	c.newest = slices.MaxFunc(times, time.Time.Compare)
	c.size += size
	if c.size > maxObjectsMiB<<20 {
		return limitError{fmt.Errorf("the objects together are larger than the limit of %d MiB", maxObjectsMiB)}
	}
	return nil
}
