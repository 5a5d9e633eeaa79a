package ovn

import (
	"fmt"
	"io"
	"os"
	"strings"

	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn/internal/raft"
	"cozystack-exporter/ovn/internal/status"
)

// JudgeFiles judges saved cluster/status text. The path "-" is stdin.
func JudgeFiles(paths []string, stdin io.Reader) (*Verdict, error) {
	var all saved
	for _, path := range paths {
		if err := all.readPath(path, stdin); err != nil {
			return nil, err
		}
	}
	return all.judge()
}

// JudgeTexts is JudgeFiles for text that has been read. With none, the error is kube.ErrAbsent.
func JudgeTexts(texts []files.StatusText) (*Verdict, error) {
	if len(texts) == 0 {
		return nil, kube.Absent("the files hold no output of cluster/status")
	}
	var all saved
	for _, t := range texts {
		all.read(t.Name, strings.NewReader(t.Text))
	}
	return all.judge()
}

// saved is what several files say together.
type saved struct{ status.Paste }

func (s *saved) readPath(path string, stdin io.Reader) error {
	if path == "-" {
		s.read("standard input", stdin)
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	s.read(path, file)
	return file.Close()
}

func (s *saved) read(name string, file io.Reader) {
	paste, err := status.ReadPasted(file)
	if err != nil {
		paste.Unusable = []error{err}
	}
	for _, err := range paste.Unusable {
		s.Unusable = append(s.Unusable, fmt.Errorf("%s: %w", name, err))
	}
	s.Answers, s.Refusals = append(s.Answers, paste.Answers...), append(s.Refusals, paste.Refusals...)
}

// judge makes findings of what cannot be used, unless that is all there is.
func (s *saved) judge() (*Verdict, error) {
	if len(s.Answers) == 0 && len(s.Unusable) > 0 {
		return nil, s.Unusable[0]
	}
	return raft.JudgeSaved(s.Paste)
}
