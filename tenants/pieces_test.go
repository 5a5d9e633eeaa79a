package tenants

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func randomValue(random *rand.Rand, depth int) any {
	scalars := []any{"", "a", "true", 1.5, nil, "two\nlines\n\n", " lead", strings.Repeat("word ", 40),
		strings.Repeat("é: ", 50), values{}, []any{}}
	if depth == 0 || random.IntN(4) == 0 {
		return scalars[random.IntN(len(scalars))]
	}
	list, object := []any{}, values{}
	for range 1 + random.IntN(5) {
		list = append(list, randomValue(random, depth-1))
		object[fmt.Sprint(scalars[random.IntN(len(scalars))])] = list[len(list)-1]
	}
	return []any{list, object}[random.IntN(2)]
}

func TestPiecesGiveTheTextOfTheWhole(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		document := ordered(values{"a": randomValue(random, 4), "b": randomValue(random, 3)})
		var pieces bytes.Buffer
		encodeInPieces(&pieces, document, 1+random.IntN(12))
		if !bytes.Equal(pieces.Bytes(), marshal(document)) {
			t.Fatalf("seed %d:\n%s\n----\n%s", seed, &pieces, marshal(document))
		}
	}
}
