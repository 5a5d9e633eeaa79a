package kube

import (
	"cmp"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Key identifies an object within its resource.
type Key struct{ Namespace, Name string }

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

// NamespaceOf is for where a function is wanted.
func NamespaceOf(k Key) string { return k.Namespace }

// Compare orders keys by namespace, then name.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Name, other.Name))
}

// Object is an object on its way to being trimmed. Its body stays undecoded,
// so that a malformed one fails nothing but its own Decode.
type Object struct {
	Metadata struct {
		Namespace         string            `json:"namespace"`
		Name              string            `json:"name"`
		UID               string            `json:"uid"`
		ResourceVersion   string            `json:"resourceVersion"`
		DeletionTimestamp string            `json:"deletionTimestamp"`
		Generation        int64             `json:"generation"`
		CreationTimestamp string            `json:"creationTimestamp"`
		OwnerReferences   []Owner           `json:"ownerReferences"`
		ManagedFields     json.RawMessage   `json:"managedFields"`
		Labels            map[string]string `json:"labels"`
		Annotations       map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec   json.RawMessage `json:"spec"`
	Status json.RawMessage `json:"status"`
	Data   json.RawMessage `json:"data"`
	// Endpoints are those of an EndpointSlice.
	Endpoints json.RawMessage `json:"endpoints"`
	EventFields
	// Row is true of an object that was rebuilt from a row of kubectl's table.
	// It has a name, an age and a state; what it lacks is unknown, not empty.
	Row bool `json:"-"`
	// Described is true of one that was rebuilt from kubectl describe, which does not give back its values.
	Described bool `json:"-"`
	// pod is set in place of Spec and Status if it came as protobuf.
	pod *corev1.Pod
}

// EventFields are what an Event has in place of a spec and a status.
type EventFields struct {
	InvolvedObject json.RawMessage `json:"involvedObject"`
	Type           json.RawMessage `json:"type"`
	Reason         json.RawMessage `json:"reason"`
	Message        json.RawMessage `json:"message"`
	LastTimestamp  json.RawMessage `json:"lastTimestamp"`
	Series         json.RawMessage `json:"series"`
}

// Owner is an entry of ownerReferences.
type Owner struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// ObjectName is a reference from one object to another.
type ObjectName struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Time reads a timestamp of an object. It is zero if there is none.
func Time(timestamp string) time.Time {
	parsed, _ := time.Parse(time.RFC3339, timestamp)
	return parsed.UTC()
}

// Later is the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Created returns when the object was made.
func (o *Object) Created() time.Time { return Time(o.Metadata.CreationTimestamp) }

// LastWrite is when anyone last wrote to a subresource, or with "" to the object itself. Files mostly do not say.
func (o *Object) LastWrite(subresource string) (latest time.Time) {
	writes, _ := Decode[[]struct {
		Time        string `json:"time"`
		Subresource string `json:"subresource"`
	}](o.Metadata.ManagedFields)
	for _, write := range writes {
		if write.Subresource == subresource {
			latest = Later(latest, Time(write.Time))
		}
	}
	return latest
}

// Key returns the object's namespace and name.
func (o *Object) Key() Key { return Key{o.Metadata.Namespace, o.Metadata.Name} }

// HasValues is false if files show too little of a release to tell what its values are.
func (o *Object) HasValues() bool { return !o.Row && !o.Described }

// Deleting reports whether the object only waits for its finalizers.
func (o *Object) Deleting() bool { return o.Metadata.DeletionTimestamp != "" }

// Decode reads part of an object, matching keys by case as Kubernetes does. A
// field of the wrong type stays zero and makes ok false. No error is returned,
// because its text could quote a value.
func Decode[T any](part json.RawMessage) (value T, ok bool) {
	if len(part) == 0 {
		return value, true
	}
	err := utiljson.Unmarshal(part, &value)
	return value, err == nil
}
