package storage

import (
	"errors"
	"fmt"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/kube"
)

// judgeFiles takes the files for one read, so what a second would confirm counts at once.
func (s *source) judgeFiles() (*domain.Verdict, error) {
	l, err := listsOf(s.files.LinstorTexts())
	if err != nil {
		return nil, err
	}
	c := s.controller()
	down := len(s.controllers.Items()) > 0 && c.down(s.cluster.Now())
	anyList := l.has[nounNode] || l.has[nounResource] || l.has[nounPool] || l.has[nounDefinition]
	doubt := ""
	if failed := s.files.LinstorFailures(); len(failed) > 0 {
		doubt = "LINSTOR could not be read for " + check.List(failed)
	}
	switch {
	case !anyList && down:
		return blindVerdict(c, s.nodes.Items()), nil
	case !anyList && doubt != "":
		return nil, errors.New(doubt)
	case !anyList && s.installed() && s.asked:
		return nil, errors.New("the files show that LINSTOR is installed, but hold none of its lists")
	case !anyList:
		return nil, kube.Absent("the files hold no list of LINSTOR")
	}
	j := judge(s.snapshot(l))
	j.Doubt = doubt
	if down {
		j.Add(c.downFinding())
	}
	return j.verdict(), nil
}

// listsOf reads the JSON last, so that it replaces what a table says of the same thing.
func listsOf(texts []files.Text) (*lists, error) {
	l := newLists()
	for _, isJSON := range []bool{false, true} {
		for _, saved := range texts {
			var err error
			if strings.HasPrefix(saved.Text, "[") != isJSON {
				continue
			}
			if isJSON {
				err = l.readJSON(strings.NewReader(saved.Text), "")
			} else {
				err = l.readTables(saved.Text)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", saved.Name, err)
			}
		}
	}
	return l, nil
}
