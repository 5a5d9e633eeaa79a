package storage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podexec"
)

const (
	// readInterval is long, as each read costs seconds of CPU in the controller's pod.
	readInterval = time.Minute
	// hurriedInterval applies after a failure, after a node has come or gone, and while a gate waits.
	hurriedInterval = 8 * time.Second
	// confirmPause lies between a read and the second that some findings need.
	confirmPause = 3 * time.Second
)

// source reads LINSTOR about once a minute, and judges again whenever Kubernetes's side changes.
type source struct {
	cluster   kube.Cluster
	files     *files.Cluster
	namespace string
	// hurried is true while a gate waits, and asked if the question is whether nodes may go down.
	hurried, asked bool

	deployments       *kube.View[time.Time]
	controllers       *kube.View[controllerPod]
	nodes             *kube.View[bool]
	persistentVolumes *kube.View[persistentVolume]
	claims            *kube.View[claim]
	users             *kube.View[user]

	streams *podexec.Pool
	last    attempt
	memory  memory
	// silentSince is since when the client has not reached its controller, or zero.
	silentSince time.Time
	verdict     domain.Memo
}

// attempt is one read, or its failure.
type attempt struct {
	*lists
	err   error
	ended time.Time
	// instance and nodes say which container was asked, and at which revision of the Nodes.
	instance string
	nodes    uint64
}

func newSource(ctx context.Context, env domain.Env) *source {
	hub := env.Hub
	own := func(group, plural string) kube.Resource {
		return kube.Resource{Group: group, Plural: plural, Namespace: env.StorageNamespace, Labels: controllerSelector}
	}
	return &source{
		cluster:           hub,
		files:             env.Files,
		namespace:         env.StorageNamespace,
		hurried:           env.Waits,
		asked:             len(env.WithoutNodes) > 0,
		deployments:       kube.Watch(hub, own("apps", "deployments"), trimDeployment),
		controllers:       kube.Watch(hub, own("", "pods"), trimControllerPod),
		nodes:             kube.Watch(hub, kube.Nodes(), trimNode),
		persistentVolumes: kube.Watch(hub, kube.Resource{Plural: "persistentvolumes"}, trimVolume),
		claims:            kube.Watch(hub, kube.Resource{Plural: "persistentvolumeclaims"}, trimClaim),
		users:             kube.Watch(hub, kube.Pods(), trimUser),
		streams:           podexec.NewPool(ctx, hub.Exec, podexec.Script{Text: script, AnswerMiB: maxAnswerMiB}),
	}
}

func (s *source) read(ctx context.Context) (*domain.Verdict, error) {
	if _, err := kube.Sync(ctx, s.deployments, s.controllers); err != nil {
		s.streams.Hold(nil)
		return nil, err
	}
	if s.files == nil && !s.installed() {
		s.streams.Hold(nil)
		return nil, fmt.Errorf("LINSTOR is %w in namespace %s", kube.ErrAbsent, s.namespace)
	}
	revision, err := kube.Sync(ctx, s.deployments, s.controllers, s.nodes, s.persistentVolumes, s.claims, s.users)
	if err != nil {
		return nil, err
	}
	if s.files != nil {
		return s.judgeFiles()
	}
	c := s.refresh(ctx, s.controller())
	now := s.cluster.Now()
	switch {
	case c.down(now):
		s.verdict.Forget()
		return blindVerdict(c, s.nodes.Items()), nil
	case c.trouble != "":
		return nil, errors.New("LINSTOR's controller " + c.trouble)
	case s.last.err != nil:
		return nil, s.last.err
	}
	return s.verdict.Get(revision, now, func() *domain.Verdict {
		return judge(s.snapshot(s.last.lists)).verdict()
	}), nil
}

func (s *source) installed() bool { return len(s.deployments.Items())+len(s.controllers.Items()) > 0 }

func (s *source) controller() controller {
	var changed time.Time
	for _, at := range s.deployments.Items() {
		changed = kube.Later(changed, at)
	}
	return findController(&snapshot{namespace: s.namespace, now: s.cluster.Now(), nodes: s.nodes.Items()},
		s.controllers.Items(), changed)
}

// refresh reads LINSTOR if that is due, and adds to the controller what its client says of it.
func (s *source) refresh(ctx context.Context, c controller) controller {
	if c.trouble != "" {
		s.streams.Hold(nil)
		s.last = attempt{}
		return c
	}
	s.streams.Hold([]podexec.Container{c.pod.Container})
	if s.isDue(c) {
		s.readOnce(ctx, c)
		if s.last.err == nil && s.memory.needsSecondRead() && kube.Sleep(ctx, confirmPause) {
			s.readOnce(ctx, c)
		}
	}
	if !s.silentSince.IsZero() {
		c.trouble = errNoController.Error()
		c.since = s.silentSince
	}
	return c
}

func (s *source) isDue(c controller) bool {
	age := time.Since(s.last.ended)
	urgent := s.hurried || s.last.err != nil || s.last.nodes != s.nodes.Revision()
	return s.last.instance != c.pod.Instance || age >= readInterval || (urgent && age >= hurriedInterval)
}

func (s *source) readOnce(ctx context.Context, c controller) {
	now := s.cluster.Now()
	l, err := readLists(askerOf(ctx, s.streams.Connection(c.pod.Container)), now)
	s.last = attempt{lists: l, err: err, ended: time.Now(), instance: c.pod.Instance, nodes: s.nodes.Revision()}
	s.verdict.Forget()
	if err == nil {
		s.memory = s.memory.after(l)
	}
	if !errors.Is(err, errNoController) {
		s.silentSince = time.Time{}
	} else if s.silentSince.IsZero() {
		s.silentSince = now
	}
}

func (s *source) snapshot(l *lists) *snapshot {
	return &snapshot{
		lists:             l,
		memory:            s.memory,
		namespace:         s.namespace,
		now:               s.cluster.Now(),
		nodes:             maps.Clone(s.nodes.Items()), // which the verdict reads later
		persistentVolumes: s.persistentVolumes.Items(),
		claims:            s.claims.Items(),
		users:             s.users.Items(),
	}
}
