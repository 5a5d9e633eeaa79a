// Package kube reads a Kubernetes cluster: trimmed watches, plain GETs and exec streams.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
)

const (
	// answerTimeout bounds the wait for a response to begin. It keeps --once
	// against a dead server within 15 s.
	answerTimeout = 10 * time.Second
	// maxDocument bounds a response that is decoded whole; OpenAPI is the largest.
	maxDocument = 16 << 20
	// throttledTries outlasts the 429 of a watch cache that is still filling.
	throttledTries = 5
)

// Client is a read-only connection to an API server.
type Client struct {
	config *rest.Config
	rest   *rest.RESTClient
	timing timing
}

// Connect finds the cluster as kubectl does, then in-cluster. It sends no request.
func Connect(kubeconfig, contextName string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // they would write to the user's home
	overrides := &clientcmd.ConfigOverrides{CurrentContext: contextName}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig found, and not running in a cluster: pass --kubeconfig or set KUBECONFIG")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	return NewClient(config)
}

// NewClient returns a client for the server that config names.
func NewClient(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "cozystack-exporter"
	config.QPS = -1 // every caller has its own backoff
	config.WarningHandler = rest.NoWarnings{}
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.Wrap((&throttle{until: map[string]time.Time{}}).wrap)
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	return &Client{config: config, rest: client, timing: defaultTiming()}, nil
}

// Now is the time on this machine.
func (*Client) Now() time.Time { return time.Now() }

// Holds is always true: a server has the whole truth.
func (*Client) Holds(Resource, string) bool { return true }

// Partial is false, for the same reason.
func (*Client) Partial() bool { return false }

// Get decodes the JSON document at a path, which may carry a query.
func (c *Client) Get(ctx context.Context, path string, into any) error {
	target, err := url.Parse(path)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, errNoAnswer)
	defer cancel()
	err = c.read(ctx, target.Path, target.Query(), func(body io.Reader) error {
		return json.NewDecoder(io.LimitReader(body, maxDocument)).Decode(into)
	})
	return c.explain(err, "get", target.Path)
}

// read sends a GET and hands the response body to consume.
func (c *Client) read(ctx context.Context, path string, query url.Values, consume func(io.Reader) error) error {
	return c.readAs(ctx, jsonOnly, path, query, consume)
}

const jsonOnly = "application/json"

func (c *Client) readAs(
	ctx context.Context, accept, path string, query url.Values, consume func(io.Reader) error,
) error {
	ctx, cancel := context.WithCancelCause(withoutClientLogs(ctx))
	defer cancel(nil)
	request := c.rest.Get().MaxRetries(0).AbsPath(path).SetHeader("Accept", accept)
	for name := range query {
		if value := query.Get(name); value != "" {
			request.Param(name, value)
		}
	}
	unanswered := time.AfterFunc(answerTimeout, func() { cancel(errNoAnswer) })
	body, err := request.Stream(ctx)
	// client-go's own retries would end in a timeout, which hides that the server did answer.
	for try := 1; try < throttledTries && apierrors.IsTooManyRequests(err) && Sleep(ctx, c.timing.pause*2); try++ {
		body, err = request.Stream(ctx)
	}
	unanswered.Stop()
	if err == nil {
		err = errors.Join(consume(body), body.Close())
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// withoutClientLogs silences client-go for one call. Its errors come back to
// the caller anyway, and at high verbosity it would log response bodies.
func withoutClientLogs(ctx context.Context) context.Context {
	return klog.NewContext(ctx, logr.Discard())
}
