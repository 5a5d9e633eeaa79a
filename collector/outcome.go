package collector

import (
	"bytes"
	"cmp"
	"sync"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/metric"
)

// outcome is a verdict with its metrics, encoded once however often they are scraped.
type outcome struct {
	*domain.Verdict
	series func() series
	// nodes and alone are empty if it has no say about nodes.
	nodes func() []string
	alone func() domain.Answers
}

// series are what one verdict adds to /metrics.
type series struct {
	// text holds its own families, and shared its part of those that span collectors.
	text    []byte
	shared  metric.Samples
	dropped overflow
}

func outcomeOf(v *domain.Verdict, own mirrors) *outcome {
	say := cmp.Or(v.Say, domain.CannotTell(nil, nil))
	return &outcome{
		Verdict: v,
		series:  sync.OnceValue(func() series { return seriesOf(v, own) }),
		nodes:   sync.OnceValue(say.Nodes),
		alone:   sync.OnceValue(say.EachAlone),
	}
}

func emptyOutcome() *outcome { return outcomeOf(&domain.Verdict{}, nil) }

func seriesOf(v *domain.Verdict, own mirrors) series {
	samples := metric.Samples{}
	if v.Metrics != nil {
		v.Metrics(samples)
	}
	own.sample(samples, v.Findings)
	sharedMirrors.sample(samples, v.Findings)
	s := series{dropped: capSeries(samples), shared: metric.Samples{}}
	for _, m := range sharedMirrors {
		s.shared[m.Metric] = samples[m.Metric]
		delete(samples, m.Metric)
	}
	var encoded bytes.Buffer
	_ = encode(&encoded, samples) // into memory, of families that are well-formed
	s.text = bytes.Clone(encoded.Bytes())
	return s
}
