package kube

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	pageSize    = "500"
	pageTimeout = 45 * time.Second
)

// ListHeader is a list without its items.
type ListHeader struct {
	Kind     string
	Metadata metav1.ListMeta
}

// List visits every object of a resource. It holds one object at a time, so
// memory does not depend on how many there are or on a server that ignores paging.
func (c *Client) List(ctx context.Context, r Resource, version string, visit func(*Object)) (ListHeader, error) {
	query := r.query()
	query.Set("limit", pageSize)
	if r.Name != "" || r.Fields != "" {
		// From the server's cache. To fill a page of few matches, it would read every Secret or pod out of etcd.
		query.Set("resourceVersion", "0")
	}
	accept := jsonOnly
	if r.slim {
		accept = protobufFirst
	}
	for {
		var header ListHeader
		pageCtx, cancel := context.WithTimeoutCause(ctx, pageTimeout, errNoAnswer)
		err := c.readAs(pageCtx, accept, r.path(version), query, func(stream io.Reader) error {
			body := bufio.NewReaderSize(stream, 1<<16)
			if r.slim && isProtobuf(body) {
				return decodePodList(body, &header, visit)
			}
			return decodeList(json.NewDecoder(body), &header, visit)
		})
		cancel()
		if err != nil || header.Metadata.Continue == "" {
			return header, c.explain(err, "list", r.String())
		}
		query.Set("continue", header.Metadata.Continue)
	}
}

// Visit reads a resource once, at the version that discovery prefers.
func (c *Client) Visit(ctx context.Context, r Resource, visit func(*Object)) error {
	version, err := c.discover(ctx, r)
	if err == nil {
		_, err = c.List(ctx, r, version, visit)
	}
	return err
}

func decodeList(decoder *json.Decoder, header *ListHeader, visit func(*Object)) error {
	return decodeFields(decoder, func(name string) error {
		switch name {
		case "kind":
			return decoder.Decode(&header.Kind)
		case "metadata":
			return decoder.Decode(&header.Metadata)
		case "items":
			return decodeItems(decoder, visit)
		default:
			return decoder.Decode(&json.RawMessage{})
		}
	})
}

// decodeFields walks one JSON object; decodeValue must consume each field's value.
func decodeFields(decoder *json.Decoder, decodeValue func(name string) error) error {
	opening, err := decoder.Token()
	if err != nil {
		return err
	}
	if opening != json.Delim('{') {
		return errNotAnObject
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		name, _ := token.(string)
		if err := decodeValue(name); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

func decodeItems(decoder *json.Decoder, visit func(*Object)) error {
	if opening, err := decoder.Token(); err != nil || opening == nil {
		return err
	}
	for decoder.More() {
		var object Object
		if err := decoder.Decode(&object); err != nil {
			return err
		}
		visit(&object)
	}
	_, err := decoder.Token()
	return err
}
