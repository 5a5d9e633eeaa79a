package once

import (
	"fmt"
	"testing"
	"time"
)

func TestALogGetsFewLinesFromABusyUpgrade(t *testing.T) {
	var p progress
	lines := 0
	began := time.Now()
	for second := range 360 {
		if p.isDue("work", fmt.Sprint(second, " releases ready"), began.Add(time.Duration(second)*time.Second)) {
			lines++
		}
	}
	if lines != 12 {
		t.Errorf("%d lines in six minutes", lines)
	}
	if !p.isDue("sight", "no answer", began.Add(360*time.Second)) {
		t.Error("a new kind of obstacle is kept back")
	}
}
