package text

import (
	"errors"
	"strings"
	"testing"
)

func TestANoBreakSpaceStaysOnlyInAValue(t *testing.T) {
	for _, c := range []struct{ given, want string }{
		{"a:\n  b: x_y\n", "a:\n  b: x_y\n"},
		{"a:\n__b: x_y\n _- c\n", "a:\n  b: x_y\n  - c\n"},
		{"a:\n__b:_x_y\n", "a:\n  b: x y\n"},
	} {
		got, err := Read(strings.NewReader(strings.ReplaceAll(c.given, "_", noBreakSpace)), 1)
		if got = strings.ReplaceAll(got, noBreakSpace, "_"); err != nil || got != c.want {
			t.Errorf("%q gave %q, %v", c.given, got, err)
		}
	}
}

func TestAnAliasOfItselfIsRefusedWhateverTheLimit(t *testing.T) {
	if _, err := YAMLToJSON("&a [*a]", 1<<40); !errors.Is(err, ErrExpands) {
		t.Error(err)
	}
}
