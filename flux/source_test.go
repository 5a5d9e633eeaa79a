package flux

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/kube"
)

type withoutVersion struct{ kube.Cluster }

func (withoutVersion) Get(context.Context, string, any) error { return errors.New("HTTP 500") }

func TestAFailedVersionCostsOnlyItsOwnHazard(t *testing.T) {
	saved, err := files.Load([]string{"-"},
		strings.NewReader("ns a 3d False Helm install failed: no matches for kind\n"), time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	v, err := newSource(kube.NewHub(t.Context(), withoutVersion{saved}), false).read(t.Context())
	if err != nil || brief(*v) != "a:missing_crd" || !strings.Contains(fmt.Sprint(v.Gaps), "HTTP 500") {
		t.Errorf("%+v, %v", v, err)
	}
}
