package ovn

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"cozystack-exporter/internal/kube"
)

// script is all that the exporter ever runs in a pod. It reads requests from
// stdin, checks each word against a fixed list, and ends every answer with
// "@@ <serial> <exit status>". It exits after 60 s without a request, as a lost
// connection need not end it. The chart's admission policy pins this exact text.
//
//go:embed probe.sh
var script string

const (
	// openTimeout bounds the exec handshake and the script's greeting.
	openTimeout = 5 * time.Second
	// transitTime is allowed on top of ovn-appctl's own timeout.
	transitTime = 2 * time.Second
)

var (
	trailerPattern = regexp.MustCompile(`@@ (\w+) (\d{1,3})$`)

	errStreamEnded = errors.New("the exec stream ended")
	errOverflow    = errors.New("the answer exceeded the limit of 1 MiB")
)

// execFunc runs a command in a pod until it ends or ctx does.
type execFunc func(context.Context, kube.Command) error

// reply is one complete answer of ovn-appctl.
type reply struct {
	serial string
	exit   int
	text   string
}

// request asks one database for its "status" or its "storage".
type request struct {
	database database
	query    string
}

// stream is a running probe script. One goroutine at a time may ask it.
type stream struct {
	requests chan string
	replies  chan reply
	serial   int
	close    context.CancelCauseFunc
	// ended is closed with the stream, and cause then says why.
	ended <-chan struct{}
	cause func() error
}

// openStream starts the script and waits for its greeting.
func openStream(ctx context.Context, exec execFunc, pod kube.Key, container string) (*stream, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	s := &stream{
		requests: make(chan string, 1), replies: make(chan reply),
		close: cancel, ended: ctx.Done(), cause: func() error { return context.Cause(ctx) },
	}
	stdin, toScript := io.Pipe()
	fromScript, stdout := io.Pipe()
	context.AfterFunc(ctx, func() { _, _ = toScript.Close(), fromScript.Close() })
	go s.send(toScript)
	go s.receive(fromScript)
	go func() {
		err := exec(ctx, kube.Command{
			Pod: pod, Container: container, Args: []string{"bash", "-c", script},
			Stdin: stdin, Stdout: stdout, Stderr: io.Discard,
		})
		_ = stdout.CloseWithError(err) // after what was written, so that no answer is lost
	}()
	if _, err := s.await("ready", openTimeout); err != nil {
		return nil, err
	}
	return s, nil
}

// send has a goroutine of its own, as a write to a stalled connection blocks.
func (s *stream) send(stdin io.Writer) {
	for {
		select {
		case lines := <-s.requests:
			if _, err := io.WriteString(stdin, lines); err != nil {
				return
			}
		case <-s.ended:
			return
		}
	}
}

// receive passes on only answers that have their trailer: a stream that is cut
// mid-answer can end without any error.
func (s *stream) receive(stdout io.Reader) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxOutput)
	lines.Split(scanWholeLines)
	var text strings.Builder
	for lines.Scan() {
		line := lines.Text()
		trailer := trailerPattern.FindStringSubmatch(line)
		if trailer == nil {
			if text.WriteString(line + "\n"); text.Len() > maxOutput {
				s.close(errOverflow)
				return
			}
			continue
		}
		exit, _ := strconv.Atoi(trailer[2])
		select {
		case s.replies <- reply{serial: trailer[1], exit: exit, text: text.String() + strings.TrimSuffix(line, trailer[0])}:
			text.Reset()
		case <-s.ended:
			return
		}
	}
	s.close(endCause(lines.Err()))
}

// scanWholeLines drops an unfinished last line, where "142" could read as "1".
func scanWholeLines(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) }

func endCause(err error) error {
	switch {
	case err == nil:
		return errStreamEnded
	case errors.Is(err, bufio.ErrTooLong):
		return errOverflow
	default:
		return err
	}
}

// ask returns the replies in order. After an error it returns those that came
// before it, and the stream is closed.
func (s *stream) ask(timeout time.Duration, requests []request) ([]reply, error) {
	seconds := int(math.Ceil(timeout.Seconds()))
	first := s.serial + 1
	var lines strings.Builder
	for _, r := range requests {
		s.serial++
		fmt.Fprintf(&lines, "%d %d %s %s\n", s.serial, seconds, r.database, r.query)
	}
	select {
	case s.requests <- lines.String():
	case <-s.ended:
	}
	var replies []reply
	for i := range requests {
		r, err := s.await(strconv.Itoa(first+i), time.Duration(seconds)*time.Second+transitTime)
		if err != nil {
			return replies, err
		}
		replies = append(replies, r)
	}
	return replies, nil
}

func (s *stream) await(serial string, patience time.Duration) (reply, error) {
	select {
	case r := <-s.replies:
		if r.serial == serial {
			return r, nil
		}
		s.close(errors.New("the exec stream sent an answer that was not asked for"))
	case <-time.After(patience):
		s.close(fmt.Errorf("exec gave no answer within %s", patience))
	case <-s.ended:
	}
	return reply{}, s.cause()
}
