package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/text"
)

var (
	// Helm's own record is among these: it holds passwords, and nothing that is judged.
	unrelatedPattern = regexp.MustCompile(
		`^(\._|logs-|events|describe\.txt$|helm-release\.json$)|\.(log|gz|tgz|tar|zip|png|db)$`)
	// onlyFailingPattern matches the files that a bundle has for failing objects alone.
	onlyFailingPattern = regexp.MustCompile(`^(hr|package|packagesource|pod|node|namespace|vm|vmi|pvc|service)\.yaml$`)
	relevantPattern    = regexp.MustCompile(`(?m)^[\s{\[-]*"?(apiVersion|kind)"?:|` +
		`^\s*(NAMESPACE\s+)?NAME\s.*(READY|STATUS)\s|^\S+\s+(\S+\s+)?\w+\s+(True|False|Unknown)\s|Cluster ID: |` +
		`\A\s*\[\s*(\[|\{\s*"ret_code")|` + linstorTablePattern.String())
	generatedPattern = regexp.MustCompile(`(?m)^Generated: (\S+)`)
)

func isUnrelated(name string) bool { return unrelatedPattern.MatchString(filepath.Base(name)) }

// readMember reads a file that nobody named, and that may therefore be anything.
func (c *Cluster) readMember(name string, file io.Reader) error {
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	if err != nil {
		return err
	}
	start := decoded(head)
	base := filepath.Base(name)
	if groups := generatedPattern.FindStringSubmatch(start); groups != nil && base == "summary.txt" {
		c.generated = kube.Time(groups[1])
	}
	if isLinstorTable(name) && !linstorTablePattern.MatchString(start) {
		c.linstorFailures = append(c.linstorFailures, name)
	}
	if strings.Contains(start, "\x00") || !relevantPattern.MatchString(start) {
		return c.skip()
	}
	content, err := text.Read(io.MultiReader(bytes.NewReader(head), file), maxFileMiB)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	err = c.readText(name, content, !onlyFailingPattern.MatchString(base))
	if _, fatal := errors.AsType[limitError](err); fatal {
		return fmt.Errorf("%s: %w", name, err)
	}
	if err != nil {
		c.noteUnusable(name, "malformed", err.Error())
	}
	return c.count()
}

func (c *Cluster) noteUnusable(name, reason, why string) {
	c.unusable = append(c.unusable, check.NotJudged("files", name, reason,
		fmt.Sprintf("%s cannot be used whole, so a fault in it would go unseen: %s.", name, why),
		check.Advice("Ask for that file again.")))
}

// statusPattern matches a line that only cluster/status, or its failure, prints.
var statusPattern = regexp.MustCompile(
	`Cluster ID: |Entries not yet |Connections:.*(->|<-)|cannot connect to \S+_db\.ctl`)

// readText takes what it can from text, which may mix objects, tables and status with other lines.
func (c *Cluster) readText(name, content string, covers bool) error {
	if whole, _, cut := strings.Cut(content, "[cozyreport] TRUNCATED"); cut {
		// The line before the mark can be cut too.
		content = whole[:max(strings.LastIndexByte(strings.TrimRight(whole, "#\n "), '\n'), 0)]
		covers = false
		c.noteUnusable(name, "cut_off", "it was cut short when the bundle was collected")
	}
	found := 0
	rest, err := splitDocuments(content, func(document []byte) error {
		if linstorJSONPattern.Match(document) {
			c.linstorTexts = append(c.linstorTexts, Text{name, string(document)})
			found++
			return nil
		}
		n, err := c.addDocument(document, kind{}, covers)
		found += n
		return err
	})
	if err != nil {
		return err
	}
	if found == 0 {
		rest = content // JSON that holds no object may hold status, as Ansible's does
	}
	rest = text.PlainSpaces(rest)
	found += c.addTables(rest, covers)
	if statusPattern.MatchString(rest) {
		c.statusTexts = append(c.statusTexts, Text{name, rest})
		found++
	}
	if linstorTablePattern.MatchString(rest) {
		c.linstorTexts = append(c.linstorTexts, Text{name, "\n" + rest}) // which no JSON begins with
		found++
	}
	if found == 0 {
		c.skipped++
	} else {
		c.read++
	}
	return nil
}
