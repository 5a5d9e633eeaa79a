// Package kubetest feeds fixtures through trim functions, as a watch would.
package kubetest

import (
	"encoding/json"
	"testing"

	"sigs.k8s.io/yaml"

	"cozystack-exporter/internal/kube"
)

// Object parses a fixture: the fields of a YAML map, without its braces.
func Object(t testing.TB, namespace, name, fields string) *kube.Object {
	t.Helper()
	var object kube.Object
	text, err := yaml.YAMLToJSON([]byte("{" + fields + "}"))
	if err == nil {
		err = json.Unmarshal(text, &object)
	}
	if err != nil {
		t.Fatalf("%v in %s", err, fields)
	}
	object.Metadata.Namespace = namespace
	object.Metadata.Name = name
	return &object
}

// Put trims an object into a map, if the trim function keeps it.
func Put[T any](items map[kube.Key]T, trim func(*kube.Object) (T, bool), object *kube.Object) {
	if item, keep := trim(object); keep {
		items[object.Key()] = item
	}
}
