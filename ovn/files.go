package ovn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn/internal/raft"
	"cozystack-exporter/ovn/internal/status"
)

// fileSource is saved output of cluster/status, and the Nodes that may be with it.
type fileSource struct {
	texts []files.Text
	nodes *kube.View[raft.Node]
}

func (s fileSource) judge(ctx context.Context) (*raft.Result, error) {
	if len(s.texts) == 0 {
		return nil, kube.Absent("the files hold no output of cluster/status")
	}
	if _, err := kube.Sync(ctx, s.nodes); err != nil {
		return nil, err
	}
	var all saved
	for _, t := range s.texts {
		all.read(t.Name, strings.NewReader(t.Text))
	}
	return all.judge(s.nodes.Items())
}

// saved is what several files say together.
type saved struct{ status.Paste }

func (s *saved) read(name string, file io.Reader) {
	paste, err := status.ReadPasted(file)
	if output, named := errors.AsType[status.Unusable](err); named {
		paste.Unusable = []status.Unusable{output}
	} else if err != nil {
		s.Unusable = append(s.Unusable, status.Unusable{Subject: name, Err: fmt.Errorf("%s: %w", name, err)})
	}
	for _, output := range paste.Unusable {
		s.Unusable = append(s.Unusable, status.Unusable{
			Subject: name + ": " + output.Subject,
			Err:     fmt.Errorf("%s: %w", name, output),
		})
	}
	s.Answers = append(s.Answers, paste.Answers...)
	s.Refusals = append(s.Refusals, paste.Refusals...)
}

// judge makes findings of what cannot be used, unless that is all there is.
func (s *saved) judge(nodes map[kube.Key]raft.Node) (*raft.Result, error) {
	if len(s.Answers) == 0 && len(s.Unusable) > 0 {
		return nil, s.Unusable[0]
	}
	return raft.JudgeSaved(s.Paste, nodes)
}
