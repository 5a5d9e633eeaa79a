package podexec

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"cozystack-exporter/internal/kube"
)

const (
	// openTimeout bounds the exec handshake and the script's greeting.
	openTimeout = 5 * time.Second
	// transitTime is allowed on top of the command's own timeout.
	transitTime = 2 * time.Second
	// maxTrailer spares the pattern a walk through a line that holds a whole table.
	maxTrailer = 40
)

var (
	trailerPattern = regexp.MustCompile(`@@ (\w+) (\d{1,3})$`)

	errStreamEnded = errors.New("the exec stream ended")
)

// Exec runs a command in a pod until it ends or ctx does.
type Exec func(context.Context, kube.Command) error

// Reply is the complete answer of one command.
type Reply struct {
	serial string
	Exit   int
	Text   string
}

// TimedOut reports whether the command was ended by its own alarm.
func (r Reply) TimedOut() bool { return r.Exit == 128+int(syscall.SIGALRM) }

// stream is a running script. One goroutine at a time may ask it.
type stream struct {
	requests chan string
	replies  chan Reply
	serial   int
	close    context.CancelCauseFunc
	// ended is closed with the stream, and cause then says why.
	ended <-chan struct{}
	cause func() error
}

// openStream starts the script and waits for its greeting.
func openStream(ctx context.Context, exec Exec, script Script, c Container) (*stream, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	s := &stream{
		requests: make(chan string, 1), replies: make(chan Reply),
		close: cancel, ended: ctx.Done(), cause: func() error { return context.Cause(ctx) },
	}
	stdin, toScript := io.Pipe()
	fromScript, stdout := io.Pipe()
	context.AfterFunc(ctx, func() {
		_ = toScript.Close()
		_ = fromScript.Close()
	})
	go s.send(toScript)
	go func() { s.close(kube.Recovering(func() error { return s.receive(fromScript, script.AnswerMiB) })) }()
	go func() {
		err := exec(ctx, kube.Command{
			Pod: c.Pod, Container: c.Name, Args: []string{"bash", "-c", script.Text},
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
func (s *stream) receive(stdout io.Reader, limitMiB int) error {
	overflow := fmt.Errorf("the answer exceeded the limit of %d MiB", limitMiB)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, limitMiB<<20)
	lines.Split(scanWholeLines)
	var text strings.Builder
	for lines.Scan() {
		line := lines.Text()
		var trailer []string
		// The pattern costs far more than this search, and a flood of lines must reach the limit before the timeout.
		if end := line[max(len(line)-maxTrailer, 0):]; strings.Contains(end, "@@") {
			trailer = trailerPattern.FindStringSubmatch(end)
		}
		if trailer == nil {
			text.WriteString(line + "\n")
			if text.Len() > limitMiB<<20 {
				return overflow
			}
			continue
		}
		exit, _ := strconv.Atoi(trailer[2])
		select {
		case s.replies <- Reply{
			serial: trailer[1],
			Exit:   exit,
			Text:   text.String() + strings.TrimSuffix(line, trailer[0]),
		}:
			text.Reset()
		case <-s.ended:
			return s.cause()
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return overflow
	}
	return cmp.Or(lines.Err(), errStreamEnded)
}

// scanWholeLines drops an unfinished last line, where "142" could read as "1".
func scanWholeLines(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) }

// ask returns the replies in order. After an error it returns those that came
// before it, and the stream is closed.
func (s *stream) ask(timeout time.Duration, requests []string) ([]Reply, error) {
	seconds := int(math.Ceil(timeout.Seconds()))
	first := s.serial + 1
	var lines strings.Builder
	for _, r := range requests {
		s.serial++
		fmt.Fprintf(&lines, "%d %d %s\n", s.serial, seconds, r)
	}
	select {
	case s.requests <- lines.String():
	case <-s.ended:
	}
	var replies []Reply
	for i := range requests {
		r, err := s.await(strconv.Itoa(first+i), time.Duration(seconds)*time.Second+transitTime)
		if err != nil {
			return replies, err
		}
		replies = append(replies, r)
	}
	return replies, nil
}

func (s *stream) await(serial string, patience time.Duration) (Reply, error) {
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
	return Reply{}, s.cause()
}

// Failure words a reply that is of no use, by its exit status and its last line.
func (r Reply) Failure() string {
	text := strings.TrimSpace(r.Text)
	return fmt.Sprintf("the command exited with status %d: %.200s", r.Exit,
		cmp.Or(text[strings.LastIndexByte(text, '\n')+1:], "no output"))
}
