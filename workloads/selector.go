package workloads

import (
	"maps"
	"slices"
	"strings"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// maxLabelBytes bounds what is kept of one object's labels. A real pod has about a tenth of it.
const maxLabelBytes = 4 << 10

// labelSet is labels as one text of "name=value" lines, which all pods of a workload share.
type labelSet struct{ lines unique.Handle[string] }

func labelSetOf(all map[string]string) labelSet {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if lines.Len()+len(name)+len(all[name]) < maxLabelBytes {
			lines.WriteString(name + "=" + all[name] + "\n")
		}
	}
	return labelSet{unique.Make(lines.String())}
}

func (s labelSet) text() string {
	if s == (labelSet{}) {
		return ""
	}
	return s.lines.Value()
}

func (s labelSet) Lookup(name string) (value string, exists bool) {
	for line := range strings.Lines(s.text()) {
		if len(line) > len(name) && line[len(name)] == '=' && strings.HasPrefix(line, name) {
			return line[len(name)+1 : len(line)-1], true
		}
	}
	return "", false
}

func (s labelSet) Has(name string) bool {
	_, exists := s.Lookup(name)
	return exists
}

func (s labelSet) Get(name string) string {
	value, _ := s.Lookup(name)
	return value
}

func (s labelSet) hasLine(wanted string) bool {
	for line := range strings.Lines(s.text()) {
		if line == wanted {
			return true
		}
	}
	return false
}

// selector is a label selector. Its zero value selects nothing.
type selector struct {
	equal       labelSet
	expressions labels.Selector
}

// selectorOfMap reads that of a Service or a WorkloadMonitor.
func selectorOfMap(equal map[string]string) selector {
	if len(equal) == 0 {
		return selector{}
	}
	return selector{equal: labelSetOf(equal)}
}

// selectorOf takes an empty selector for everything, and a missing or invalid one for nothing.
func selectorOf(given *metav1.LabelSelector) selector {
	if given == nil {
		return selector{}
	}
	s := selector{equal: labelSetOf(given.MatchLabels)}
	if len(given.MatchExpressions) == 0 {
		return s
	}
	expressions, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: given.MatchExpressions})
	if err != nil {
		return selector{}
	}
	s.expressions = expressions
	return s
}

func (s selector) matches(set labelSet) bool {
	for line := range strings.Lines(s.equal.text()) {
		if !set.hasLine(line) {
			return false
		}
	}
	return s.equal != labelSet{} && (s.expressions == nil || s.expressions.Matches(set))
}

// selecting finds the objects that select a pod, without trying each of them.
type selecting[T any] struct {
	selectorOf func(T) selector
	// byLine files each object under the rarest of the labels that it requires.
	byLine map[string][]T
}

func indexSelectors[T any](objects []T, selectorOf func(T) selector) selecting[T] {
	uses := map[string]int{}
	for _, object := range objects {
		for line := range strings.Lines(selectorOf(object).equal.text()) {
			uses[line]++
		}
	}
	index := selecting[T]{selectorOf, map[string][]T{}}
	for _, object := range objects {
		rarest := ""
		for line := range strings.Lines(selectorOf(object).equal.text()) {
			if rarest == "" || uses[line] < uses[rarest] {
				rarest = line
			}
		}
		index.byLine[rarest] = append(index.byLine[rarest], object)
	}
	return index
}

func (s selecting[T]) of(set labelSet) (found []T) {
	try := func(line string) {
		for _, object := range s.byLine[line] {
			if s.selectorOf(object).matches(set) {
				found = append(found, object)
			}
		}
	}
	try("")
	for line := range strings.Lines(set.text()) {
		try(line)
	}
	return found
}
