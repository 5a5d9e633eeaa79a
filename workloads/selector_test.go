package workloads

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func TestSelectorsAgreeWithKubernetes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	word := func() string { return []string{"a", "ab", "b"}[random.IntN(3)] }
	someLabels := func() map[string]string {
		set := map[string]string{}
		for range random.IntN(3) {
			set[word()] = word()
		}
		return set
	}
	given := []*metav1.LabelSelector{nil}
	for i := range 40 {
		s := &metav1.LabelSelector{MatchLabels: someLabels()}
		if operator := []metav1.LabelSelectorOperator{"In", "NotIn", ""}[i%3]; operator != "" {
			s.MatchExpressions = []metav1.LabelSelectorRequirement{{
				Key:      word(),
				Operator: operator,
				Values:   []string{word()},
			}}
		}
		given = append(given, s)
	}
	index := indexSelectors(given, selectorOf)
	for range 200 {
		set := someLabels()
		found := index.of(labelSetOf(set))
		for _, s := range given {
			reference, _ := metav1.LabelSelectorAsSelector(s)
			if reference.Matches(labels.Set(set)) != slices.Contains(found, s) {
				t.Fatal(fmt.Sprint(s, " on ", set))
			}
		}
	}
}
