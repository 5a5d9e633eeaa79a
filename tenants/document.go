package tenants

import (
	"encoding/json"
	"errors"
	"strings"
	"unique"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/text"
)

const (
	maxDepth = 64
	// maxScalar bounds the text kept for a targetPath, which in practice is a hash.
	maxScalar = 1 << 10
)

// values is a decoded values document. Numbers are float64, as in Flux: an
// int64 above 2^53 would give another digest.
type values = map[string]any

// document is a values document that has passed the limits, or the reason it has not.
type document struct {
	// cluster is the key _cluster, which all tenants have alike, and rest the others.
	// Both are JSON, a fraction of the size of the decoded form.
	cluster, rest kube.Text
	problem       string
}

func (d document) texts() []kube.Text { return []kube.Text{d.cluster, d.rest} }

func (d document) size() int { return len(textOf(d.cluster)) + len(textOf(d.rest)) }

func textOf(text kube.Text) string {
	if text == (kube.Text{}) {
		return ""
	}
	return text.Value()
}

func (d document) decode() values {
	decoded := values{}
	for _, text := range d.texts() {
		_ = json.Unmarshal([]byte(textOf(text)), &decoded) // it was checked on arrival; none at all is empty
	}
	return decoded
}

func documentFromJSON(raw []byte) document {
	if len(raw) == 0 {
		return document{}
	}
	if len(raw) > helm.MaxValuesSize {
		return document{problem: reasonTooLarge}
	}
	var decoded values
	if json.Unmarshal(raw, &decoded) != nil {
		return document{problem: reasonParseError}
	}
	if nestsDeeperThan(decoded, maxDepth) {
		return document{problem: reasonTooDeep}
	}
	var d document
	if cluster, has := decoded["_cluster"]; has {
		d.cluster = keep(values{"_cluster": cluster})
		delete(decoded, "_cluster")
	}
	if len(decoded) > 0 {
		d.rest = keep(decoded)
	}
	return d
}

func keep(v values) kube.Text {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // which could make it six times as long
	_ = encoder.Encode(v)        // it was decoded from JSON
	return unique.Make(encoded.String())
}

func nestsDeeperThan(value any, levels int) bool {
	if levels < 0 {
		return true
	}
	switch nested := value.(type) {
	case values:
		for _, item := range nested {
			if nestsDeeperThan(item, levels-1) {
				return true
			}
		}
	case []any:
		for _, item := range nested {
			if nestsDeeperThan(item, levels-1) {
				return true
			}
		}
	}
	return false
}

func documentFromYAML(source string) document {
	if len(source) > helm.MaxValuesSize {
		return document{problem: reasonTooLarge}
	}
	switch raw, err := text.YAMLToJSON(source, helm.MaxValuesSize); {
	case errors.Is(err, text.ErrExpands):
		return document{problem: reasonTooLarge}
	case err != nil:
		return document{problem: reasonParseError}
	default:
		return documentFromJSON(raw)
	}
}

// entry is one key of a Secret or ConfigMap, ready for either way that Flux may read it.
type entry struct {
	document
	// scalar is the text, if it is short.
	scalar kube.Text
}

func newEntry(text string) entry {
	e := entry{document: documentFromYAML(text)}
	if len(text) <= maxScalar {
		e.scalar = unique.Make(text)
	}
	return e
}
