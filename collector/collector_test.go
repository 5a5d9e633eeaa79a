package collector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/ui/report"
)

func setOf(rounds map[string]func(context.Context) (*domain.Verdict, error)) *Set {
	s := &Set{}
	for name, round := range rounds {
		s.runners = append(s.runners,
			newRunner(name, domain.Source{Interval: time.Second, Read: round}, slog.New(slog.DiscardHandler)))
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
	declared := slices.DeleteFunc(allMetrics(), func(m *metric.Metric) bool {
		return slices.Contains(sharedMetrics, m)
	})
	all := &domain.Verdict{Metrics: func(s metric.Samples) {
		for _, m := range declared {
			s.Add(m, 1, m.Labels...)
			s.Add(m, 2, m.Labels...) // a repeat must not fail the scrape
		}
	}}
	for _, m := range allMetrics() {
		for _, reserved := range []string{"cluster", "tenant", "namespace", "pod", "service", "instance", "job"} {
			if slices.Contains(m.Labels, reserved) {
				t.Errorf("%s has the label %s", m.Name, reserved)
			}
		}
	}
	s := setOf(map[string]func(context.Context) (*domain.Verdict, error){"all": func(
		context.Context,
	) (*domain.Verdict, error) {
		return all, nil
	}})
	s.RunOnce(t.Context())
	if problems, err := promlint.New(strings.NewReader(scrape(t, s))).Lint(); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}

func TestOnlyAFreshSuccessIsServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gauge := new(metric.Set).Gauge("gauge", "from", "A gauge.")
		released := make(chan struct{})
		defer close(released)
		// Each collector works once, and then goes wrong in its own way.
		rounds := map[string]func(context.Context) (*domain.Verdict, error){}
		for name, later := range map[string]func() error{
			"works":    func() error { return nil },
			"fails":    func() error { return errors.New("no") },
			"vanishes": func() error { return kube.ErrAbsent },
			"panics":   func() error { panic("bug") },
			"hangs":    func() error { <-released; return nil },
		} {
			first := true
			rounds[name] = func(context.Context) (*domain.Verdict, error) {
				o := &domain.Verdict{Metrics: func(s metric.Samples) { s.Add(gauge, 1, name) }}
				if first {
					first = false
					return o, nil
				}
				return o, later()
			}
		}
		s := setOf(rounds)
		if len(s.Waiting()) != 5 || s.Current(false).Status != "unknown" {
			t.Errorf("before the first round: %+v", s.Current(false))
		}
		go s.Run(t.Context())
		synctest.Wait()
		if text := scrape(t, s); len(s.Waiting()) != 0 || strings.Count(text, "\ngauge{") != 5 {
			t.Errorf("after the first round:\n%s", text)
		}
		time.Sleep(roundTimeout + 2*time.Second)
		text := scrape(t, s)
		for name, success := range map[string]int{"works": 1, "vanishes": 1, "fails": 0, "panics": 0, "hangs": 0} {
			if !strings.Contains(text, fmt.Sprintf("success{collector=%q} %d", name, success)) ||
				strings.Contains(text, `gauge{from="`+name) != (name == "works") {
				t.Errorf("%s:\n%s", name, text)
			}
		}
	})
}

// A mirror is made from the catalogue, so this can fail only for the gauges that a domain declares.
func TestAGaugeOfADomainHasTheLabelsOfItsCheck(t *testing.T) {
	for _, d := range check.Catalogue() {
		name, _, _ := strings.Cut(d.Gauge, "{")
		matches := func(m *metric.Metric) bool { return m.Name == name && strings.Join(m.Labels, " ") == d.Labels }
		if d.Gauge != "" && d.Help == "" && !slices.ContainsFunc(allMetrics(), matches) {
			t.Errorf("%s: there is no gauge %s with the labels %s", d.Name, name, d.Labels)
		}
	}
}

func TestNoControlCharacterReachesAScrape(t *testing.T) {
	gauge := new(metric.Set).Gauge("gauge", "name", "A gauge.")
	o := outcomeOf(&domain.Verdict{Metrics: func(s metric.Samples) {
		s.Add(gauge, 1, "a\x1b\x00\xff"+strings.Repeat("x", 1<<20))
	}}, nil)
	if text := string(o.series().text); len(text) > 200 || strings.ContainsAny(text, "\x1b\x00") ||
		!utf8.ValidString(text) {
		t.Errorf("%.300q", text)
	}
}

func TestTheJournalDatesFindingsAndRidesThroughAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		found := func(member string) *domain.Verdict {
			return &domain.Verdict{
				Findings: []check.Finding{check.New(check.OVNMemberDown, check.Labels{"member": member}, "")},
			}
		}
		script := []any{found("a"), errors.New("refused"), errors.New("refused"), errors.New("forbidden"), found("a"),
			found("b")}
		var logged strings.Builder
		next := 0
		s := &Set{runners: []*runner{newRunner("ovn", domain.Source{
			Interval: time.Second,
			Read: func(context.Context) (*domain.Verdict, error) {
				step := script[min(next, len(script)-1)]
				next++
				o, _ := step.(*domain.Verdict)
				err, _ := step.(error)
				return o, err
			},
		}, slog.New(slog.NewTextHandler(&logged, nil)))}}
		began := time.Now()
		go s.Run(t.Context())
		time.Sleep(4500 * time.Millisecond)
		if since := s.Current(false).Findings[0].Since; !since.Equal(began) {
			t.Errorf("since %s, want %s", since, began)
		}
		time.Sleep(time.Second)
		const want = "[found OVNMemberDown member=a the ovn collector cannot see the ovn collector can see found " +
			"OVNMemberDown member=b cleared OVNMemberDown member=a]"
		if got := fmt.Sprint(s.Current(false).Changes); got != want ||
			strings.Count(logged.String(), "collector failed") != 2 {
			t.Errorf("%s\n%s", got, &logged)
		}
		for i := range 2 * maxChanges {
			s.journal.add(report.Change{Collector: strconv.Itoa(i)})
		}
		if recent := s.journal.recent(); len(recent) != maxChanges || recent[0].Collector != strconv.Itoa(maxChanges) {
			t.Errorf("%d changes, from %v", len(recent), recent[0])
		}
	})
}

func TestASlowCollectorDoesNotOutdateTheOthersOfOneLook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		after := func(wait time.Duration) func(context.Context) (*domain.Verdict, error) {
			return func(context.Context) (*domain.Verdict, error) {
				time.Sleep(wait)
				return &domain.Verdict{}, nil
			}
		}
		s := setOf(map[string]func(context.Context) (*domain.Verdict, error){
			"quick": after(0), "slow": after(2 * roundTimeout),
		})
		s.RunOnce(t.Context())
		if r := s.Current(false); r.Status != "ok" {
			t.Error(r.Headline)
		}
	})
}
