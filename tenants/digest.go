package tenants

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"math"
	"slices"

	yamlv2 "go.yaml.in/yaml/v2"
)

// fluxDigest is helm-controller's configDigest: the hash of the values as
// go-yaml v2 writes them, with keys in byte order. No other encoder folds and
// quotes strings the same way.
func fluxDigest(v values) string {
	digest := sha256.New()
	if len(v) > 0 {
		encodeInPieces(digest, ordered(v), maxPiece)
	}
	return "sha256:" + hex.EncodeToString(digest.Sum(nil))
}

func ordered(value any) any {
	switch value := value.(type) {
	case values:
		items := make(yamlv2.MapSlice, 0, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, yamlv2.MapItem{Key: key, Value: ordered(value[key])})
		}
		return items
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = ordered(item)
		}
		return items
	case float64:
		return wholeIfPossible(value)
	default:
		return value
	}
}

// wholeIfPossible keeps a million from being written as 1e+06.
func wholeIfPossible(number float64) any {
	switch {
	case number != math.Trunc(number), number < -(1 << 63), number >= 1<<64:
		return number
	case number < 1<<63:
		return int64(number)
	default:
		return uint64(number)
	}
}

// chartHash is what a chart gets from "toJson | sha256sum".
func chartHash(v values) string {
	encoded, _ := json.Marshal(v) // decoded JSON always encodes
	return hexHash(encoded)
}

func hexHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
