package status

import (
	"fmt"
	"strings"
	"time"

	"cozystack-exporter/internal/podexec"
)

// The states of a member.
const (
	StateUp          = "up"
	StateStandalone  = "standalone"
	StateOutside     = "outside" // it runs, but has left or was kicked
	StateDown        = "down"
	StateUnreachable = "unreachable"
	StateUnknown     = "unknown" // others list it, but there is no pod or file to ask
)

// Answer is what one database on one member said.
type Answer struct {
	State string
	// Why explains a state other than up.
	Why    string
	Frozen bool
	View   *View
	// Storage is "ok", the error, or empty if it was not read.
	Storage string
	// StorageUnread says why the storage status could not be read.
	StorageUnread string
}

// Interpret tells what ovn-appctl's reply says about the database from what it
// says only about our means of asking.
func Interpret(r podexec.Reply, timeout time.Duration) Answer {
	lines := tidyLines(r.Text)
	switch {
	case r.Exit == 0:
		view, err := parseStatus(lines)
		if err != nil {
			return Answer{State: StateUnreachable, Why: "cannot use its cluster/status output: " + err.Error()}
		}
		return Answer{State: StateUp, View: view}
	case r.TimedOut():
		return Answer{
			State:  StateDown,
			Frozen: true,
			Why:    fmt.Sprintf("its ovsdb-server did not answer within %s", timeout),
		}
	case r.Exit == 2 && strings.Contains(r.Text, "is not a valid command"):
		return Answer{State: StateStandalone}
	case r.Exit == 2 && strings.Contains(r.Text, "unknown cluster"):
		return Answer{State: StateOutside}
	case r.Exit == 1 && !strings.Contains(r.Text, "Permission denied") &&
		(strings.Contains(r.Text, "cannot connect") || strings.Contains(r.Text, "transaction error")):
		return Answer{State: StateDown, Why: "its ovsdb-server is not running, or refuses connections"}
	default:
		return Answer{State: StateUnreachable, Why: r.Failure()}
	}
}

// Up reports whether the database described itself.
func (a Answer) Up() bool { return a.View != nil || a.State == StateStandalone }
