package status

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	rowStartPattern = regexp.MustCompile(`^[^\s:]+ \([0-9a-f]{0,4}(?: |$)`)
	rowPattern      = regexp.MustCompile(`^(\S+) \(([0-9a-f]{4}) at ((?:tcp|ssl|unix):[^)]+)\)(.*)$`)
	rowPartPattern  = regexp.MustCompile(
		`\((self)\)|\((adding[^)]*|removing)\)|\([^()]*\)|next_index=\d+|match_index=(\d+)|last msg (\d+) ms ago`)
	digitsPattern = regexp.MustCompile(`\d+`)
)

// parseRow reads a line of the Servers list.
func parseRow(line string) (Row, error) {
	groups := rowPattern.FindStringSubmatch(line)
	if groups == nil || endsMidPart(groups[4]) {
		return Row{}, fmt.Errorf("the server line %.60q is garbled or cut off", line)
	}
	row := Row{nickname: groups[1], ID: groups[2], Address: groups[3]}
	for _, part := range rowPartPattern.FindAllStringSubmatch(groups[4], -1) {
		row.Self = row.Self || part[1] != ""
		if part[2] != "" {
			row.Phase = part[2]
		}
		if index, err := strconv.ParseUint(part[3], 10, 64); err == nil {
			row.MatchIndex = &index
		}
		if age, err := strconv.ParseUint(part[4], 10, 64); err == nil {
			row.LastMessage = new(milliseconds(age))
		}
	}
	return row, nil
}

// endsMidPart tells the start of a known part, which means that the line was
// cut, from a part that a later OVS may add.
func endsMidPart(parts string) bool {
	rest := strings.TrimSpace(rowPartPattern.ReplaceAllString(parts, ""))
	if rest == "" {
		return false
	}
	rest = digitsPattern.ReplaceAllString(rest, "0")
	begins := func(part string) bool { return strings.HasPrefix(part, rest) }
	return strings.Contains(rest, "(") || begins("last msg 0 ms ago") || begins("next_index=") || begins("match_index=")
}
