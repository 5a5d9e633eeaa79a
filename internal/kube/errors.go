package kube

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// ErrAbsent means that the thing to be read is not installed.
var ErrAbsent = errors.New("not installed")

var errNoAnswer = errors.New("no answer in time")

// requestError says in one line why a request failed.
type requestError struct {
	message string
	code    int
}

func (e *requestError) Error() string { return e.message }

// StatusCode returns the HTTP status behind an error of this package, or 0 if
// the server gave none.
func StatusCode(err error) int {
	if failed, ok := errors.AsType[*requestError](err); ok {
		return failed.code
	}
	return 0
}

// IsDenied reports whether the server refused the exporter's identity or its rights.
func IsDenied(err error) bool {
	code := StatusCode(err)
	return code == http.StatusUnauthorized || code == http.StatusForbidden
}

// explain words an error for the operator. A cause that hits every request
// gets the same words each time, so that a report can say it once.
func (c *Client) explain(err error, verb, what string) error {
	if err == nil {
		return nil
	}
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		return &requestError{message: fmt.Sprintf("cannot reach the API server at %s: %v", c.config.Host, err)}
	}
	failed := &requestError{code: int(status.ErrStatus.Code)}
	switch failed.code {
	case http.StatusUnauthorized:
		failed.message = fmt.Sprintf("the API server at %s rejected the credentials (401 Unauthorized)", c.config.Host)
	case http.StatusForbidden:
		failed.message = fmt.Sprintf("forbidden: missing RBAC permission to %s %s", verb, what)
	default:
		failed.message = fmt.Sprintf("cannot %s %s: %s (HTTP %d)", verb, what, status.ErrStatus.Message, failed.code)
	}
	return failed
}
