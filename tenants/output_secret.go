package tenants

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// namedLevels is how deep below _cluster differing keys are named.
const namedLevels = 2

// basicsRelease renders root's Secret from Cozystack 1.0 on.
func basicsRelease() kube.Key {
	return kube.Key{Namespace: helm.SystemNamespace, Name: "cozystack-basics"}
}

func (s *snapshot) judgeOutput(t tenant, composed values) outcome {
	switch {
	case s.carriesHash(t):
		return s.judgeHashOutput(t, composed)
	case !t.reads("Secret", valuesSecret):
		return outcome{}
	case t.isRoot():
		return s.judgeRootSecret()
	}
	keys, problem := s.compareSecret(t, composed)
	if problem == reasonMissing {
		return outcome{
			state:  stateDrifted,
			reason: reasonMissing,
			remedy: s.rerender(t.key, "Secret", secretIn(t.namespace())),
			detail: fmt.Sprintf(
				"Secret %s/%s is missing or empty, so nothing in the tenant can be installed or upgraded.",
				t.namespace(), valuesSecret),
		}
	}
	return s.secretOutcome(t.namespace(), t.key, keys, problem)
}

func (s *snapshot) secretOutcome(namespace string, writer kube.Key, differing []string, problem string) outcome {
	switch {
	case problem != "":
		return unknown(problem, kube.Key{Namespace: namespace, Name: valuesSecret})
	case len(differing) == 0:
		return outcome{state: stateInSync}
	default:
		return outcome{
			state:  stateDrifted,
			remedy: s.rerender(writer, "Secret", secretIn(namespace)),
			detail: fmt.Sprintf(
				"Secret %s/%s is not what HelmRelease %s should render. Keys that differ: %s.", namespace, valuesSecret,
				writer, check.List(differing)),
		}
	}
}

// judgeRootSecret applies only where root's Secret is a copy of the platform's.
// Before 1.0 the two differed in health.
func (s *snapshot) judgeRootSecret() outcome {
	if s.secrets[kube.Key{Namespace: rootNamespace, Name: valuesSecret}].owner != basicsRelease().Name {
		return outcome{}
	}
	copied, copyProblem := s.secretValues(rootNamespace)
	original, originalProblem := s.secretValues(helm.SystemNamespace)
	problem := cmp.Or(copyProblem, originalProblem)
	if problem == reasonMissing {
		problem = reasonNothingToCompare
	}
	return s.secretOutcome(rootNamespace, basicsRelease(),
		differingKeys("_cluster", original["_cluster"], copied["_cluster"], namedLevels), problem)
}

func (s *snapshot) secretValues(namespace string) (v values, problem string) {
	secret := s.secret(namespace)
	e, found := secret.entries[valuesKey]
	if !found {
		return nil, cmp.Or(secret.problem, reasonMissing)
	}
	return e.decode(), e.problem
}

// compareSecret lists the keys in which a tenant's Secret differs from what its chart should render.
func (s *snapshot) compareSecret(t tenant, composed values) (differing []string, problem string) {
	actual, problem := s.secretValues(t.namespace())
	if problem != "" {
		return nil, problem
	}
	expected, ok := expectedNamespace(t.namespace(), composed)
	if !ok {
		return nil, reasonParseError
	}
	differing = differingKeys("_cluster", composed["_cluster"], actual["_cluster"], namedLevels)
	handed, _ := actual["_namespace"].(values)
	for key, want := range expected {
		got, present := handed[key]
		newerChartsOnly := key == "gateway" || key == "schedulingClass"
		if (present || !newerChartsOnly) && !reflect.DeepEqual(cmp.Or(got, any("")), any(want)) {
			differing = append(differing, "_namespace."+key)
		}
	}
	slices.Sort(differing)
	return differing, ""
}

// staleKeys is the best available word on what a drifted tenant lacks: Flux
// keeps only a digest of what it deployed, but the Secret shows what came of it.
func (s *snapshot) staleKeys(t tenant, composed values) string {
	if t.isRoot() || !t.reads("Secret", valuesSecret) {
		return ""
	}
	if keys, _ := s.compareSecret(t, composed); len(keys) > 0 {
		return " Keys that differ in what it hands down: " + check.List(keys) + "."
	}
	return ""
}

// expectedNamespace is the _namespace block that the tenant chart renders. It
// is not ok if the tenant's own values have types that the chart refuses.
func expectedNamespace(namespace string, composed values) (expected map[string]string, ok bool) {
	parent, _ := composed["_namespace"].(values)
	inherited := func(key string) string {
		text, _ := parent[key].(string)
		return text
	}
	expected = map[string]string{}
	for _, module := range []string{"etcd", "ingress", "monitoring", "seaweedfs", "gateway"} {
		own, ok := optional[bool](composed[module])
		if !ok {
			return nil, false
		}
		expected[module] = inherited(module)
		if own {
			expected[module] = namespace
		}
	}
	host, hostOK := optional[string](composed["host"])
	if host == "" && inherited("host") != "" {
		host = namespace[strings.LastIndex(namespace, "-")+1:] + "." + inherited("host")
	}
	class, classOK := optional[string](composed["schedulingClass"])
	expected["host"] = host
	expected["schedulingClass"] = cmp.Or(inherited("schedulingClass"), class)
	return expected, hostOK && classOK
}

func optional[T any](value any) (T, bool) {
	typed, ok := value.(T)
	return typed, ok || value == nil
}

// differingKeys names the keys under which two values differ, down to the given
// number of levels: deeper keys can be data. A null is as good as no key.
func differingKeys(path string, a, b any, levels int) []string {
	mapA, okA := optional[values](a)
	mapB, okB := optional[values](b)
	if !okA || !okB {
		if reflect.DeepEqual(a, b) {
			return nil
		}
		return []string{path}
	}
	var keys []string
	compare := func(key string) {
		keys = append(keys, differingKeys(fmt.Sprintf("%s.%.64s", path, key), mapA[key], mapB[key], levels-1)...)
	}
	for key := range mapA {
		compare(key)
	}
	for key := range mapB {
		if _, compared := mapA[key]; !compared {
			compare(key)
		}
	}
	if levels <= 0 && len(keys) > 0 {
		return []string{path}
	}
	slices.Sort(keys)
	return keys
}
