package storage

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podexec"
)

// script lists, and does nothing else. Of resources, definitions and groups it
// passes on only the fields that are judged, so that DRBD's shared secret stays in the pod.
//
//go:embed probe.sh
var script string

const (
	// listTimeout bounds one list. That of the resources waits for every satellite with thin storage.
	listTimeout = 25 * time.Second
	// maxAnswerMiB holds about 50,000 volumes of three replicas.
	maxAnswerMiB = 64
)

// The exit statuses of the client, and of the timeout around it.
const (
	exitNoController = 20
	exitTimeout      = 124
	exitKilled       = 137
)

var errNoController = errors.New("does not answer its own client")

// ask puts one request to the script.
type ask func(request string) (podexec.Reply, error)

func askerOf(ctx context.Context, conn *podexec.Connection) ask {
	return func(request string) (podexec.Reply, error) {
		replies, err := conn.Ask(ctx, listTimeout, []string{request})
		if err != nil {
			return podexec.Reply{}, err
		}
		return replies[0], nil
	}
}

// readLists fails as a whole, since half a read would make volumes look lost.
func readLists(ask ask, now time.Time) (*lists, error) {
	l := newLists()
	l.read = now
	for _, noun := range nouns() {
		reply, err := ask(noun)
		if err == nil {
			err = l.take(reply, noun)
		}
		if kube.IsDenied(err) || errors.Is(err, errNoController) {
			return nil, err
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read LINSTOR's %s list: %w", noun, err)
		}
	}
	return l, nil
}

// take never quotes the reply.
func (l *lists) take(reply podexec.Reply, noun string) error {
	switch reply.Exit {
	case 0:
		return l.readJSON(strings.NewReader(reply.Text), noun)
	case exitNoController:
		return errNoController
	case exitTimeout, exitKilled:
		return fmt.Errorf("the client gave no answer within %s", listTimeout)
	default:
		return fmt.Errorf("the client failed, or printed what is cut off or no list (exit status %d)", reply.Exit)
	}
}
