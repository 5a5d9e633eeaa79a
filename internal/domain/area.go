package domain

import (
	"fmt"
	"strings"

	"cozystack-exporter/internal/check"
)

// Area is a part of the cluster that has one line under the verdict on the page.
type Area struct {
	Title string
	// Place orders the areas of all domains.
	Place int
	// Checks are those whose findings colour its line. None means all of its domain.
	Checks []check.Name
	// Anchor is the ID of the part of the page that says more.
	Anchor string
}

// Glance has the words for each area of a domain, by its title.
type Glance map[string][]string

// ApplicationsArea is also the one line of a tenant's page.
func ApplicationsArea() Area {
	checks := []check.Name{check.ApplicationFailing, check.WorkloadNotOperational}
	return Area{Title: "Applications", Place: 5, Checks: checks, Anchor: "list-applications"}
}

// Tally words how many things are in each state, and leaves out the states that none is in.
func Tally(counts map[string]int, states ...string) []string {
	var parts []string
	for _, state := range states {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", strings.ReplaceAll(state, "_", " ")))
		}
	}
	if len(parts) == 0 {
		return []string{"none"}
	}
	return []string{strings.Join(parts, ", ")}
}

// TallyApplications is the words of ApplicationsArea.
func TallyApplications(applications []Application) []string {
	counts := map[string]int{}
	for _, a := range applications {
		counts[a.State]++
	}
	return Tally(counts, check.Down, check.Degraded, check.Up)
}
