package kube

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// maxRetryAfter keeps one odd answer from blinding the exporter for long.
const maxRetryAfter = 2 * time.Minute

// throttle keeps back each request for as long as the server has asked with Retry-After.
// It goes by path, since one aggregated API or one filling cache says nothing about the rest.
type throttle struct {
	mu    sync.Mutex
	until map[string]time.Time
}

func (t *throttle) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		if t.holds(request.URL.Path) {
			return nil, apierrors.NewTooManyRequests("the API server has asked for a pause", 0)
		}
		response, err := next.RoundTrip(request)
		if err == nil && response.StatusCode == http.StatusTooManyRequests {
			seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31)
			t.hold(request.URL.Path, min(time.Duration(seconds)*time.Second, maxRetryAfter))
		}
		return response, err
	})
}

func (t *throttle) hold(path string, pause time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.until[path] = time.Now().Add(pause)
}

func (t *throttle) holds(path string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Now().Before(t.until[path]) {
		return true
	}
	delete(t.until, path)
	return false
}
