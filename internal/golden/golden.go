// Package golden keeps generated files current.
package golden

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite generated files")

// Check fails unless a file has the given content. With -update it writes the file first.
func Check(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is not current: run make generate", path)
	}
}

// Section is Check for the part of a page between "<!-- generated: NAME -->" and "<!-- end -->".
func Section(t *testing.T, path, name, want string) {
	t.Helper()
	page, err := os.ReadFile(path)
	opening := "<!-- generated: " + name + " -->\n"
	closing := "<!-- end -->"
	before, rest, opens := strings.Cut(string(page), opening)
	_, after, closes := strings.Cut(rest, closing)
	if err != nil || !opens || !closes {
		t.Fatalf("%s has no section %q: %v", path, name, err)
	}
	Check(t, path, before+opening+want+closing+after)
}
