package collector

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"cozystack-exporter/internal/domain"
)

func TestScrapesThatComeTogetherShareTheirWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quiet := func(context.Context) (*domain.Verdict, error) { return &domain.Verdict{}, nil }
		s := setOf(map[string]func(context.Context) (*domain.Verdict, error){"quiet": quiet})
		s.RunOnce(t.Context())
		var gatherings atomic.Int32
		release := make(chan struct{})
		handler := s.scrapeHandler(prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
			gatherings.Add(1)
			<-release
			return nil, nil
		}), slog.New(slog.DiscardHandler))
		get := func() {
			response := httptest.NewRecorder()
			handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
			if !strings.Contains(response.Body.String(), `collector_success{collector="quiet"} 1`) {
				t.Errorf("a scrape is not whole: %q", response.Body)
			}
		}

		for range 50 {
			go get()
		}
		synctest.Wait()
		close(release)
		synctest.Wait()
		get()
		if got := gatherings.Load(); got != 2 {
			t.Errorf("%d gatherings, want one for the crowd and one for the scrape after it", got)
		}
	})
}
