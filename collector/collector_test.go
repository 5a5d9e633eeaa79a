package collector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"cozystack-exporter/internal/kube"
)

func setOf(rounds map[string]func(context.Context) (*outcome, error)) *Set {
	s := &Set{}
	for name, round := range rounds {
		s.runners = append(s.runners, newRunner(name, schedule{time.Second, round}, slog.New(slog.DiscardHandler)))
	}
	return s
}

func scrape(t *testing.T, s *Set) string {
	var text strings.Builder
	if err := s.WriteMetrics(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestEveryMetricPassesPromlintAndLeavesTheScrapersLabelsAlone(t *testing.T) {
	var c catalog
	for _, d := range definitions() {
		d.declare(&c)
	}
	all := &outcome{}
	for _, m := range c.metrics {
		all.add(m, 1, m.labels...)
		all.add(m, 2, m.labels...) // a repeat must not fail the scrape
		for _, reserved := range []string{"cluster", "tenant", "namespace", "pod", "service", "instance", "job"} {
			if slices.Contains(m.labels, reserved) {
				t.Errorf("%s has the label %s", m.name, reserved)
			}
		}
	}
	s := setOf(map[string]func(context.Context) (*outcome, error){"all": func(context.Context) (*outcome, error) { return all, nil }})
	s.RunOnce(t.Context())
	if problems, err := promlint.New(strings.NewReader(scrape(t, s))).Lint(); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}

func TestOnlyAFreshSuccessIsServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c catalog
		gauge, released := c.gauge("gauge", "from", "A gauge."), make(chan struct{})
		defer close(released)
		// Each collector works once, and then goes wrong in its own way.
		rounds := map[string]func(context.Context) (*outcome, error){}
		for name, later := range map[string]func() error{
			"works":    func() error { return nil },
			"fails":    func() error { return errors.New("no") },
			"vanishes": func() error { return kube.ErrAbsent },
			"panics":   func() error { panic("bug") },
			"hangs":    func() error { <-released; return nil },
		} {
			first := true
			rounds[name] = func(context.Context) (*outcome, error) {
				o := &outcome{}
				if o.add(gauge, 1, name); first {
					first = false
					return o, nil
				}
				return o, later()
			}
		}
		s := setOf(rounds)
		if len(s.Waiting()) != 5 || s.Report().Status != "unknown" {
			t.Errorf("before the first round: %+v", s.Report())
		}
		go s.Run(t.Context())
		synctest.Wait()
		if text := scrape(t, s); len(s.Waiting()) != 0 || strings.Count(text, "\ngauge{") != 5 {
			t.Errorf("after the first round:\n%s", text)
		}
		time.Sleep(roundTimeout + 2*time.Second)
		text := scrape(t, s)
		for name, success := range map[string]int{"works": 1, "vanishes": 1, "fails": 0, "panics": 0, "hangs": 0} {
			if !strings.Contains(text, fmt.Sprintf("success{collector=%q} %d", name, success)) || strings.Contains(text, `gauge{from="`+name) != (name == "works") {
				t.Errorf("%s:\n%s", name, text)
			}
		}
	})
}
