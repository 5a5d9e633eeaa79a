package ovn

import (
	"fmt"
	"io"
	"os"

	"cozystack-exporter/ovn/internal/raft"
	"cozystack-exporter/ovn/internal/status"
)

// JudgeFiles judges saved cluster/status text. The path "-" is stdin.
func JudgeFiles(paths []string, stdin io.Reader) (*Verdict, error) {
	var answers []status.Answer
	for _, path := range paths {
		found, err := readFile(path, stdin)
		if err != nil {
			return nil, err
		}
		answers = append(answers, found...)
	}
	judged, err := raft.JudgeSaved(answers)
	if err != nil {
		return nil, err
	}
	return publish(judged), nil
}

func readFile(path string, stdin io.Reader) ([]status.Answer, error) {
	name, source := "standard input", stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		name, source = path, file
	}
	answers, err := status.ReadPasted(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return answers, nil
}
