package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// ErrAbsent means that the thing to be read is not installed.
var ErrAbsent = errors.New("not installed")

var (
	errNoAnswer    = errors.New("no answer in time")
	errNotAnObject = errors.New("not a JSON object")
)

// requestError says in one line why a request failed.
type requestError struct {
	message string
	code    int
	// garbled is true if the server answered, but not with what was asked for.
	garbled bool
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

// IsForbidden reports whether RBAC or an admission policy refused the request.
func IsForbidden(err error) bool { return StatusCode(err) == http.StatusForbidden }

// IsTransient reports whether the same request may well work a moment later.
func IsTransient(err error) bool {
	failed, ok := errors.AsType[*requestError](err)
	return ok && !failed.garbled && slices.Contains([]int{
		0, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable,
	}, failed.code)
}

func isGarbled(err error) bool {
	_, badSyntax := errors.AsType[*json.SyntaxError](err)
	_, badType := errors.AsType[*json.UnmarshalTypeError](err)
	return badSyntax || badType || errors.Is(err, errNotAnObject)
}

// explain words an error for the operator. A cause that hits every request
// gets the same words each time, so that a report can say it once.
func (c *Client) explain(err error, verb, what string) error {
	if err == nil {
		return nil
	}
	if isGarbled(err) {
		// The decoder's own words can quote what it met.
		return &requestError{
			message: fmt.Sprintf("cannot %s %s: the API server's answer is not the JSON that it should be", verb, what),
			garbled: true,
		}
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
	case http.StatusTooManyRequests:
		failed.message = fmt.Sprintf("the API server at %s is throttling the exporter (429 Too Many Requests)",
			c.config.Host)
	default:
		failed.message = fmt.Sprintf("cannot %s %s: %s (HTTP %d)", verb, what, status.ErrStatus.Message, failed.code)
	}
	return failed
}

// Recovering turns a panic into an error, so that a bug on one path ends no other.
// Only the runtime's own words are kept, as others could quote a value.
func Recovering(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = fmt.Errorf("internal error: %w", cause)
		default:
			err = fmt.Errorf("internal error: a panic of type %T", cause)
		}
	}()
	return work()
}

// Absent returns an ErrAbsent with words of its own.
func Absent(format string, args ...any) error { return absentError(fmt.Sprintf(format, args...)) }

type absentError string

func (e absentError) Error() string      { return string(e) }
func (absentError) Is(target error) bool { return target == ErrAbsent }
