package kube

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The list of all pods is most of what a large cluster has to read. As protobuf it costs the
// server and us a fraction, since the parts that nobody needs are skipped by their length.

const protobufFirst = "application/vnd.kubernetes.protobuf, application/json"

// protobufMagic begins every answer in that format.
const protobufMagic = "k8s\x00"

// maxMessage is past the largest object that etcd holds.
const maxMessage = 16 << 20

var errNotProtobuf = errors.New("the answer is not valid protobuf")

// The numbers of fields, from Kubernetes's generated.proto files.
const (
	envelopeBody = 2

	listMetadata, listItem = 1, 2

	podMetadata, podSpecField, podStatus = 1, 2, 3

	specVolume, specNodeName, specAffinity = 1, 10, 18

	metadataAnnotation, metadataManagedFields = 12, 17
)

func isProtobuf(body *bufio.Reader) bool {
	head, _ := body.Peek(len(protobufMagic))
	return string(head) == protobufMagic
}

// decodePodList holds one pod at a time, as decodeList does.
func decodePodList(body *bufio.Reader, header *ListHeader, visit func(*Object)) error {
	_, _ = body.Discard(len(protobufMagic)) // which isProtobuf has seen
	var message []byte
	for {
		number, length, err := nextField(body)
		if err != nil {
			return err
		}
		if number == envelopeBody {
			return decodePodItems(bufio.NewReader(io.LimitReader(body, int64(length))), length, header, visit)
		}
		message, err = readMessage(body, length, message)
		if err != nil {
			return err
		}
	}
}

func decodePodItems(list *bufio.Reader, left int, header *ListHeader, visit func(*Object)) error {
	var message []byte
	for left > 0 {
		number, length, err := nextField(list)
		if err == nil {
			message, err = readMessage(list, length, message)
		}
		if err == nil {
			err = decodeListField(number, message, header, visit)
		}
		if err != nil {
			return err
		}
		left -= protowire.SizeTag(number) + protowire.SizeBytes(length)
	}
	return nil
}

func decodeListField(number protowire.Number, message []byte, header *ListHeader, visit func(*Object)) error {
	switch number {
	case listMetadata:
		return header.Metadata.Unmarshal(message)
	case listItem:
		o, err := decodePod(message)
		if err == nil {
			visit(o)
		}
		return err
	default:
		return nil
	}
}

// nextField reads the head of a field that has a length, as all those of an envelope and a list do.
func nextField(in *bufio.Reader) (number protowire.Number, length int, err error) {
	tag, tagErr := binary.ReadUvarint(in)
	size, sizeErr := binary.ReadUvarint(in)
	number, kind := protowire.DecodeTag(tag)
	switch err = cmp.Or(tagErr, sizeErr); {
	case errors.Is(err, io.EOF):
		return 0, 0, io.ErrUnexpectedEOF
	case err == nil && (kind != protowire.BytesType || size > math.MaxInt32):
		return 0, 0, errNotProtobuf
	default:
		return number, int(size), err
	}
}

func readMessage(in io.Reader, length int, buffer []byte) ([]byte, error) {
	if length > maxMessage {
		return nil, errNotProtobuf
	}
	buffer = slices.Grow(buffer[:0], length)[:length]
	_, err := io.ReadFull(in, buffer)
	return buffer, err
}

// pick copies the fields of a message that are wanted.
func pick(message []byte, wanted func(protowire.Number) bool) (picked []byte, err error) {
	for len(message) > 0 {
		number, _, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil, errNotProtobuf
		}
		if wanted(number) {
			picked = append(picked, message[:length]...)
		}
		message = message[length:]
	}
	return picked, nil
}

func decodePod(message []byte) (*Object, error) {
	var pod corev1.Pod
	for len(message) > 0 {
		number, _, tagLength := protowire.ConsumeTag(message)
		part, length := protowire.ConsumeBytes(message[max(tagLength, 0):])
		if tagLength < 0 || length < 0 {
			return nil, errNotProtobuf
		}
		if err := decodePodPart(number, part, &pod); err != nil {
			return nil, errNotProtobuf
		}
		message = message[tagLength+length:]
	}
	return objectOfPod(&pod), nil
}

func decodePodPart(number protowire.Number, part []byte, pod *corev1.Pod) error {
	switch number {
	case podMetadata:
		picked, err := pick(part, func(n protowire.Number) bool {
			return n != metadataAnnotation && n != metadataManagedFields
		})
		return cmp.Or(err, pod.ObjectMeta.Unmarshal(picked))
	case podSpecField:
		picked, err := pick(part, func(n protowire.Number) bool {
			return n == specVolume || n == specNodeName || n == specAffinity
		})
		return cmp.Or(err, pod.Spec.Unmarshal(picked))
	case podStatus:
		return pod.Status.Unmarshal(part)
	default:
		return nil
	}
}

// objectOfPod has no annotations, and its spec and status only through PodOf.
func objectOfPod(pod *corev1.Pod) *Object {
	o := &Object{pod: pod}
	o.Metadata.Namespace = pod.Namespace
	o.Metadata.Name = pod.Name
	o.Metadata.UID = string(pod.UID)
	o.Metadata.Labels = pod.Labels
	o.Metadata.CreationTimestamp = timestampOf(&pod.CreationTimestamp)
	o.Metadata.DeletionTimestamp = timestampOf(pod.DeletionTimestamp)
	for _, owner := range pod.OwnerReferences {
		o.Metadata.OwnerReferences = append(o.Metadata.OwnerReferences, Owner{owner.Kind, owner.Name})
	}
	return o
}

func timestampOf(t *metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
