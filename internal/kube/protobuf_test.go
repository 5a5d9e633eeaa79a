package kube

import (
	"bufio"
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
)

const podList = `{"metadata": {"continue": "next"}, "items": [{
  "metadata": {"namespace": "a", "name": "p", "uid": "1", "labels": {"app": "x"}, "annotations": {"b": "c"},
    "creationTimestamp": "2026-01-01T00:00:00Z", "deletionTimestamp": "2026-01-02T00:00:00Z",
    "ownerReferences": [{"kind": "DaemonSet", "name": "d"}]},
  "spec": {"containers": [{"name": "main"}],
    "volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}, {"name": "e", "ephemeral": {}}],
    "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms":
      [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n2"]}]}]}}}},
  "status": {"phase": "Pending"}},
  {"metadata": {"name": "q"}, "spec": {"nodeName": "n1"}}]}`

func encodedPods(t testing.TB) []byte {
	var list corev1.PodList
	var encoded bytes.Buffer
	if err := json.Unmarshal([]byte(podList), &list); err != nil {
		t.Fatal(err)
	}
	if err := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme).Encode(&list, &encoded); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func decodePods(encoded []byte) (header ListHeader, objects []*Object, err error) {
	err = decodePodList(bufio.NewReader(bytes.NewReader(encoded)), &header, func(o *Object) {
		objects = append(objects, o)
	})
	return header, objects, err
}

func TestPodsReadAlikeFromProtobufAndJSON(t *testing.T) {
	var want struct{ Items []*Object }
	if err := json.Unmarshal([]byte(podList), &want); err != nil {
		t.Fatal(err)
	}
	header, got, err := decodePods(encodedPods(t))
	if err != nil || len(got) != 2 || header.Metadata.Continue != "next" {
		t.Fatal(header, got, err)
	}
	for i, o := range want.Items {
		o.Metadata.Annotations = nil
		fromJSON, _ := PodOf(o)
		fromProtobuf, _ := PodOf(got[i])
		if !reflect.DeepEqual(o.Metadata, got[i].Metadata) || !reflect.DeepEqual(fromJSON, fromProtobuf) {
			t.Errorf("got %+v %+v, want %+v %+v", got[i].Metadata, fromProtobuf, o.Metadata, fromJSON)
		}
	}
}

func TestAListThatIsCutOffIsAnError(t *testing.T) {
	encoded := encodedPods(t)
	for length := range len(encoded) {
		if _, objects, err := decodePods(encoded[:length]); err == nil && len(objects) < 2 {
			t.Fatalf("%d of %d bytes pass for a whole list", length, len(encoded))
		}
	}
}

func FuzzPodList(f *testing.F) {
	f.Add(encodedPods(f))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		_, objects, _ := decodePods(encoded)
		for _, o := range objects {
			if pod, ok := PodOf(o); !ok || pod.Status == nil {
				t.Errorf("%+v", o)
			}
		}
	})
}
