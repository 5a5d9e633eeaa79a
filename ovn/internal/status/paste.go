package status

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxOutput bounds a saved file, and one answer from a pod.
const maxOutput = 1 << 20

// ReadPasted returns the answers in text as people save it: among prompts,
// fences and other lines, and several to a file.
func ReadPasted(file io.Reader) ([]Answer, error) {
	raw, err := io.ReadAll(io.LimitReader(file, maxOutput+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > maxOutput {
		return nil, errors.New("larger than the limit of 1 MiB; cluster/status prints about 1 KiB")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return nil, err
	}
	outputs := splitOutputs(tidyLines(string(text)))
	if len(outputs) == 0 {
		return nil, errors.New("no output of ovn-appctl cluster/status found")
	}
	answers := make([]Answer, len(outputs))
	for i, lines := range outputs {
		if answers[i], err = parsePasted(lines); err != nil {
			return nil, fmt.Errorf("cannot use cluster/status output %d: %w", i+1, err)
		}
	}
	return answers, nil
}

// splitOutputs starts an output wherever a heading comes that cannot continue
// the one before. So an output that lacks its first lines is refused on its
// own, and never blends into a neighbour.
func splitOutputs(lines []string) [][]string {
	headings := []string{"Name", "Cluster ID", "Server ID", "Role", "Log", "Servers"}
	var outputs [][]string
	last := len(headings)
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ":")
		position := slices.Index(headings, name)
		if name == "Name" && !strings.Contains(value, "_") {
			continue // kubectl describe prints such a line too
		}
		if position >= 0 {
			if position <= last {
				outputs = append(outputs, nil)
			}
			last = position
		}
		if n := len(outputs); n > 0 {
			outputs[n-1] = append(outputs[n-1], line)
		}
	}
	return outputs
}

func parsePasted(lines []string) (Answer, error) {
	view, err := parseStatus(lines)
	if err != nil {
		return Answer{}, err
	}
	if err := checkWhole(view); err != nil {
		return Answer{}, fmt.Errorf("it is cut off: %w", err)
	}
	return Answer{State: StateUp, View: view, Storage: storageStatus(lines)}, nil
}

// storageStatus finds the line that get-db-storage-status prints, which
// kubectl ko appends to a status.
func storageStatus(lines []string) string {
	for _, line := range lines {
		if status, ok := strings.CutPrefix(line, "status: "); ok && (status == "ok" || strings.Contains(status, "error")) {
			return status
		}
	}
	return ""
}

// checkWhole looks for signs that the Servers list ends early, which would
// otherwise read as lost members. Saved text has no end marker to prove it whole.
func checkWhole(view *View) error {
	if view.Status != Member && view.Status != Disconnected {
		return nil
	}
	if !slices.ContainsFunc(view.Servers, func(row Row) bool { return row.Self }) {
		return errors.New("the Servers list lacks the member itself")
	}
	dialled := 0
	for _, c := range view.connections {
		if !c.inbound {
			dialled++
		}
	}
	if dialled >= len(view.Servers) {
		return errors.New("the Servers list is shorter than the Connections line says")
	}
	if view.Leads() && slices.ContainsFunc(view.Servers, view.lacksLeaderParts) {
		return errors.New("a line of the Servers list ends early")
	}
	return nil
}

func (v *View) lacksLeaderParts(row Row) bool {
	if row.MatchIndex == nil {
		return true
	}
	return v.timesMessages && !row.Self && *row.MatchIndex > 0 && row.LastMessage == nil
}
