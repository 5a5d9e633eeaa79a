// Package bench measures the built exporter. docs/performance.md has the results.
package bench

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

// startLimit only bounds a failure.
const startLimit = 5 * time.Minute

// figures are a benchmark's results, by unit.
type figures map[string]float64

func (f figures) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range f {
		b.ReportMetric(value, unit)
	}
}

func build(b *testing.B) lab.Exporter { return lab.Build(b, b.TempDir(), false) }

func seconds(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds()
}

func median(count int, sample func(i int) float64) float64 {
	samples := make([]float64, count)
	for i := range samples {
		samples[i] = sample(i)
	}
	slices.Sort(samples)
	return samples[count/2]
}

// cpuSeconds is what the daemon uses while the work is done.
func cpuSeconds(daemon *lab.Daemon, work func()) float64 {
	before := daemon.CPUSeconds()
	work()
	return daemon.CPUSeconds() - before
}

// fetch reads a route to its end, and does not decode it.
func fetch(url, encoding string) error {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept-Encoding", encoding)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	_, err = io.Copy(io.Discard, response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", url, response.Status)
	}
	return err
}

func fetchMilliseconds(b *testing.B, url, encoding string) float64 {
	return 1000 * median(21, func(int) float64 { return seconds(func() { lab.Check(b, fetch(url, encoding)) }) })
}

// roundMilliseconds is the median length of a collector's rounds, looked at once a second.
func roundMilliseconds(daemon *lab.Daemon, collector string, looks int) float64 {
	return 1000 * median(looks, func(int) float64 {
		time.Sleep(time.Second)
		return daemon.Metrics()[fmt.Sprintf("cozystack_exporter_collector_duration_seconds{collector=%q}", collector)]
	})
}

// steadyMiB lets two minutes pass with a scrape every 15 s, and returns the most memory of each daemon in the second.
func steadyMiB(daemons ...*lab.Daemon) []float64 {
	most := make([]float64, len(daemons))
	for scrape := range 8 {
		time.Sleep(15 * time.Second)
		for i, daemon := range daemons {
			daemon.Get("/metrics")
			if scrape >= 4 {
				most[i] = max(most[i], daemon.MemoryMiB("VmRSS"))
			}
		}
	}
	return most
}

func awaitStatus(b *testing.B, daemon *lab.Daemon, want string) {
	lab.Eventually(b, startLimit, func() error {
		if report := daemon.Report(); report.Status != want {
			return fmt.Errorf("%.2000s", fmt.Sprint(report))
		}
		return nil
	})
}
