// Package docs tests the manual.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/test/lab"
)

func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryLinkResolves(t *testing.T) {
	links := 0
	linkPattern := regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	var pages []string
	for _, pattern := range []string{"../*.md", "*.md", "runbooks/*.md"} {
		pages = append(pages, lab.Must(filepath.Glob(pattern))(t)...)
	}
	for _, page := range pages {
		for _, link := range linkPattern.FindAllStringSubmatch(lab.ReadFile(t, page), -1) {
			target := page
			links++
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil ||
				(link[2] != "" && !slices.Contains(anchorsOf(lab.ReadFile(t, target)), link[2])) {
				t.Errorf("%s has the dead link %s", page, link[0])
			}
		}
	}
	if links == 0 {
		t.Error("found no links")
	}
}

func TestTheExampleOfAcceptedFindingsIsRead(t *testing.T) {
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(lab.ReadFile(t, "usage.md"))[1]
	if entries, err := check.ReadAcceptances(strings.NewReader(example)); err != nil || len(entries) != 1 {
		t.Errorf("%v, %v", entries, err)
	}
}

func TestEveryFlagIsDescribed(t *testing.T) {
	usage := lab.ReadFile(t, "usage.md")
	help := lab.Output(t, lab.Command("go", "run", "..", "--help"))
	flags := regexp.MustCompile(`(?m)^ {2,6}--(?:\[no-\])?([\w.-]+)`).FindAllStringSubmatch(help, -1)
	if len(flags) < 20 {
		t.Fatalf("found only %d flags in:\n%s", len(flags), help)
	}
	for _, flag := range flags {
		if strings.Contains(flag[1], "collector.") || flag[1] == "version" {
			continue // the manual has one row for all collectors
		}
		if !strings.Contains(usage, "`--"+flag[1]+"`") {
			t.Errorf("usage.md lacks --%s", flag[1])
		}
	}
}
