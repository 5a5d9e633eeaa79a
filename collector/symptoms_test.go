package collector

import (
	"testing"
	"time"

	"cozystack-exporter/internal/check"
)

func TestASymptomThatIsFiringGoesOnUntilItsRootFires(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		symptomAge, rootAge time.Duration
		yields              bool
	}{
		{time.Minute, time.Minute, true},
		{5 * time.Minute, time.Minute, true},
		{time.Hour, time.Minute, false},
		{time.Hour, 16 * time.Minute, true},
	} {
		symptom := check.Finding{Check: check.SystemWorkloadDown, Since: now.Add(-c.symptomAge)}
		root := check.Finding{Check: check.HelmReleaseStuck, Since: now.Add(-c.rootAge)}
		if yields(symptom, root, now) != c.yields {
			t.Errorf("%+v", c)
		}
	}
}
