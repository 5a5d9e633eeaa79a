package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	clientspdy "k8s.io/client-go/transport/spdy"
	kubectlexec "k8s.io/kubectl/pkg/cmd/exec"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// Command is a process to run in a container.
type Command struct {
	Pod       Key
	Container string
	Args      []string
	// Stdin may be nil. Stdout and Stderr may be written to after Exec returns.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Exec runs a command as kubectl exec does: over WebSocket, else SPDY. Unlike
// kubectl it returns and closes its socket when ctx ends, even mid-handshake.
// A nil error does not prove that the output is whole.
func (c *Client) Exec(ctx context.Context, command Command) error {
	ctx, cancel := context.WithCancel(withoutClientLogs(ctx))
	defer cancel()
	target := c.execURL(command)
	fallBack, err := c.execWebSocket(ctx, target, command)
	if fallBack {
		err = c.execSPDY(ctx, target, command)
	}
	return withoutQuery(err)
}

// queryPattern matches the part of a URL that holds the whole command, encoded.
var queryPattern = regexp.MustCompile(`\?[\w&=]*command=[^\s"\\]*`)

func withoutQuery(err error) error {
	if err == nil || !queryPattern.MatchString(err.Error()) {
		return err
	}
	return &requestError{message: queryPattern.ReplaceAllString(err.Error(), ""), code: StatusCode(err)}
}

func (c *Client) execURL(command Command) *url.URL {
	pods := Resource{Plural: "pods", Namespace: command.Pod.Namespace}
	target := c.rest.Post().AbsPath(pods.path("v1"), command.Pod.Name, "exec").URL()
	query := url.Values{
		"container": {command.Container},
		"command":   command.Args,
		"stdout":    {"true"},
		"stderr":    {"true"},
	}
	if command.Stdin != nil {
		query.Set("stdin", "true")
	}
	target.RawQuery = query.Encode()
	return target
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// execWebSocket runs kubectl's executor, but stops it where it would fall back
// to SPDY, whose handshake it cannot cancel.
func (c *Client) execWebSocket(ctx context.Context, target *url.URL, command Command) (fallBack bool, err error) {
	config := rest.CopyConfig(c.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method == http.MethodPost {
				fallBack = true
				return nil, errors.ErrUnsupported
			}
			return next.RoundTrip(request)
		})
	})
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		context.AfterFunc(ctx, func() { _ = got.Conn.Close() })
	}})
	executor := &kubectlexec.DefaultRemoteExecutor{}
	err = executor.ExecuteWithContext(traced, target, config, command.Stdin, command.Stdout, command.Stderr, false, nil)
	return fallBack, err
}

func (c *Client) execSPDY(ctx context.Context, target *url.URL, command Command) error {
	upgrader, err := c.cancellableSPDY(ctx)
	if err != nil {
		return err
	}
	code := 0 // the executor's errors do not carry it
	transport, err := rest.HTTPWrappersForConfig(c.config, roundTripper(func(
		request *http.Request,
	) (*http.Response, error) {
		response, err := upgrader.RoundTrip(request)
		if err == nil {
			code = response.StatusCode
		}
		return response, err
	}))
	if err != nil {
		return err
	}
	executor, err := remotecommand.NewSPDYExecutorForTransports(transport, clientspdy.NewUpgraderForStreaming(upgrader),
		http.MethodPost, target)
	if err != nil {
		return err
	}
	err = executor.StreamWithContext(ctx,
		remotecommand.StreamOptions{Stdin: command.Stdin, Stdout: command.Stdout, Stderr: command.Stderr})
	if err != nil && code >= http.StatusBadRequest {
		return execRefusal(code, err, command.Pod.Namespace)
	}
	return err
}

// cancellableSPDY returns a transport whose sockets are shut down when ctx
// ends. The dialer's control hook is the only way to them that keeps proxy support.
func (c *Client) cancellableSPDY(ctx context.Context) (*spdy.SpdyRoundTripper, error) {
	tlsConfig, err := rest.TLSConfigFor(c.config)
	if err != nil {
		return nil, err
	}
	transport, err := spdy.NewRoundTripperWithConfig(spdy.RoundTripperConfig{
		TLS:        tlsConfig,
		Proxier:    c.config.Proxy,
		PingPeriod: 5 * time.Second,
	})
	if err != nil {
		return nil, err
	}
	transport.Dialer = &net.Dialer{Control: func(_, _ string, socket syscall.RawConn) error {
		context.AfterFunc(ctx, func() {
			_ = socket.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), syscall.SHUT_RDWR) })
		})
		return nil
	}}
	return transport, nil
}

func execRefusal(code int, err error, namespace string) error {
	message := strings.TrimPrefix(err.Error(), "unable to upgrade connection: ")
	if code == http.StatusForbidden && strings.Contains(message, `resource "pods/exec"`) {
		message = "forbidden: missing RBAC permission to get and create pods/exec in namespace " + namespace
	} else {
		message = fmt.Sprintf("%s (HTTP %d)", message, code)
	}
	return &requestError{message: message, code: code}
}
