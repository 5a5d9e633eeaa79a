package tenants

import (
	"io"
	"slices"

	yamlv2 "go.yaml.in/yaml/v2"
)

// maxPiece is how many nodes go-yaml is given at once. It keeps about 200 bytes
// for each until the document ends, which for 256 KiB of values is a pod's memory.
const maxPiece = 2000

// encodeInPieces writes exactly what go-yaml would for the whole document.
func encodeInPieces(out io.Writer, document any, limit int) {
	place{wrap: func(value any) any { return value }}.encode(out, document, limit)
}

// place is where a value stands in the document. The text of a value depends on
// nothing else, so it can be encoded alone there, and what leads up to it cut off.
type place struct {
	// wrap returns a document that ends with the value.
	wrap func(any) any
	// written is how much of that document's text is already out.
	written int
}

func (p place) encode(out io.Writer, value any, limit int) {
	if budget := limit; fits(value, &budget) {
		_, _ = out.Write(marshal(p.wrap(value))[p.written:]) // into a hash
		return
	}
	switch value := value.(type) {
	case yamlv2.MapSlice:
		encodeHalves(out, p, value, yamlv2.MapItem{Key: "k", Value: 0}, limit, func(item yamlv2.MapItem) {
			place{func(inner any) any { return p.wrap(yamlv2.MapSlice{{Key: item.Key, Value: inner}}) },
				p.written}.encode(out, item.Value, limit)
		})
	case []any:
		encodeHalves(out, p, value, 0, limit, func(item any) {
			place{func(inner any) any { return p.wrap([]any{inner}) }, p.written}.encode(out, item, limit)
		})
	}
}

// encodeHalves lets a placeholder stand for the first half while the second is encoded.
func encodeHalves[S ~[]E, E any](out io.Writer, p place, items S, placeholder E, limit int, descend func(E)) {
	if len(items) == 1 {
		descend(items[0])
		return
	}
	p.encode(out, items[:len(items)/2], limit)
	place{
		wrap:    func(rest any) any { return p.wrap(append(S{placeholder}, rest.(S)...)) },
		written: len(marshal(p.wrap(S{placeholder}))),
	}.encode(out, items[len(items)/2:], limit)
}

// fits counts nodes against a budget, and stops when that is spent.
func fits(value any, budget *int) bool {
	*budget--
	switch value := value.(type) {
	case yamlv2.MapSlice:
		return *budget >= 0 && !slices.ContainsFunc(value, func(item yamlv2.MapItem) bool {
			return !fits(item.Value, budget)
		})
	case []any:
		return *budget >= 0 && !slices.ContainsFunc(value, func(item any) bool { return !fits(item, budget) })
	default:
		return *budget >= 0
	}
}

func marshal(document any) []byte {
	encoded, _ := yamlv2.Marshal(document) // decoded JSON always encodes
	return encoded
}
