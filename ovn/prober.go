package ovn

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// storageInterval is how often a good storage status is read again. Asking
// every round would double the cost of one.
const storageInterval = 20 * time.Second

// prober asks one container about both databases.
type prober struct {
	holder  *holder
	stop    context.CancelFunc
	storage map[database]storageReading
}

type storageReading struct {
	server string
	at     time.Time
}

func startProber(ctx context.Context, exec execFunc, p pod) *prober {
	ctx, stop := context.WithCancel(ctx)
	h := newHolder(func(ctx context.Context) (*stream, error) { return openStream(ctx, exec, p.key, p.container) })
	go h.run(ctx)
	return &prober{holder: h, stop: stop, storage: map[database]storageReading{}}
}

func (p *prober) probe(ctx context.Context, timeout time.Duration) map[database]answer {
	requests := []request{{"nb", "status"}, {"sb", "status"}}
	replies, err := p.holder.ask(ctx, timeout, requests)
	answers := map[database]answer{}
	for i, r := range requests {
		if i < len(replies) {
			answers[r.database] = interpret(replies[i], timeout)
		} else {
			answers[r.database] = answer{state: stateUnreachable, why: err.Error()}
		}
	}
	for db, a := range answers {
		a.storage = p.readStorage(ctx, timeout, db, a)
		answers[db] = a
	}
	return answers
}

// readStorage remembers only "ok", and only for the server that said it.
func (p *prober) readStorage(ctx context.Context, timeout time.Duration, db database, a answer) string {
	if a.state != stateUp && a.state != stateStandalone {
		delete(p.storage, db)
		return ""
	}
	server := a.state
	if a.view != nil {
		server = a.view.uuid
	}
	if last := p.storage[db]; last.server == server && time.Since(last.at) < storageInterval {
		return "ok"
	}
	replies, err := p.holder.ask(ctx, timeout, []request{{db, "storage"}})
	if err != nil || replies[0].exit != 0 {
		return ""
	}
	_, status, _ := strings.Cut(strings.TrimSpace(replies[0].text), "status: ")
	if status == "ok" {
		p.storage[db] = storageReading{server, time.Now()}
	}
	return status
}

// interpret tells what ovn-appctl's reply says about the database from what it
// says only about our means of asking.
func interpret(r reply, timeout time.Duration) answer {
	const killedByAlarm = 128 + 14
	lines := tidyLines(r.text)
	switch {
	case r.exit == 0:
		view, err := parseStatus(lines)
		if err != nil {
			return answer{state: stateUnreachable, why: "cannot use its cluster/status output: " + err.Error()}
		}
		return answer{state: stateUp, view: view}
	case r.exit == killedByAlarm:
		return answer{state: stateDown, frozen: true, why: fmt.Sprintf("its ovsdb-server did not answer within %s", timeout)}
	case r.exit == 2 && strings.Contains(r.text, "is not a valid command"):
		return answer{state: stateStandalone}
	case r.exit == 2 && strings.Contains(r.text, "unknown cluster"):
		return answer{state: stateOutside}
	case r.exit == 1 && !strings.Contains(r.text, "Permission denied") &&
		(strings.Contains(r.text, "cannot connect") || strings.Contains(r.text, "transaction error")):
		return answer{state: stateDown, why: "its ovsdb-server is not running, or refuses connections"}
	default:
		last := append([]string{"no output"}, lines...)[len(lines)]
		return answer{state: stateUnreachable, why: fmt.Sprintf("ovn-appctl exited with status %d: %.200s", r.exit, last)}
	}
}
