package workloads

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// controller is a Deployment, a StatefulSet or a DaemonSet.
type controller struct {
	owner
	selector selector
	template labelSet
	// release is the HelmRelease that renders it, if that is in its namespace.
	release  string
	deleting bool
	// wanted is what its spec asks for. The other two are what its status counts, if it is observed.
	wanted, existing, available int
	observed                    bool
	// changed is the last sign of movement. It is kept only while replicas are missing.
	changed time.Time
	// refusal is set if the API server does not let it create pods.
	refusal *refusal
	// placement is kept for a DaemonSet that lacks pods.
	placement *kube.Placement
}

// refusal is the class of a failure to create a pod.
type refusal struct {
	since time.Time
	quota bool
	// webhook is the Service of one that could not be reached.
	webhook kube.Key
}

type controllerSpec struct {
	Replicas *int                  `json:"replicas"`
	Selector *metav1.LabelSelector `json:"selector"`
	Template struct {
		Metadata struct {
			Labels map[string]string `json:"labels"`
		} `json:"metadata"`
	} `json:"template"`
}

type controllerStatus struct {
	Observed  int64 `json:"observedGeneration"`
	Replicas  int   `json:"replicas"`
	Available int   `json:"availableReplicas"`
	// A DaemonSet has names of its own for them.
	Desired    int `json:"desiredNumberScheduled"`
	Scheduled  int `json:"currentNumberScheduled"`
	Serving    int `json:"numberAvailable"`
	Conditions []struct {
		helm.Condition
		Updated string `json:"lastUpdateTime"`
	} `json:"conditions"`
}

func trimController(kind string) func(*kube.Object) (*controller, bool) {
	return func(o *kube.Object) (*controller, bool) {
		spec, _ := kube.Decode[controllerSpec](o.Spec)
		status, _ := kube.Decode[controllerStatus](o.Status)
		c := &controller{
			owner:     owner{kind, check.Label(o.Metadata.Name)},
			selector:  selectorOf(spec.Selector),
			template:  labelSetOf(spec.Template.Metadata.Labels),
			release:   releaseOf(o),
			deleting:  o.Deleting(),
			wanted:    *cmp.Or(spec.Replicas, new(1)),
			existing:  status.Replicas + status.Scheduled,
			available: status.Available + status.Serving,
			observed:  status.Observed > 0,
		}
		if kind == kindDaemonSet {
			c.wanted = status.Desired
		}
		if c.available < c.wanted {
			c.readShortage(o, status)
		}
		return c, true
	}
}

func (c *controller) readShortage(o *kube.Object, status controllerStatus) {
	c.changed = kube.Later(o.Created(), kube.Later(o.LastWrite(""), o.LastWrite("status")))
	for _, condition := range status.Conditions {
		switch {
		case condition.Type == "ReplicaFailure" && condition.Status == "True":
			c.refusal = refusalOf(condition.Message, kube.Time(condition.Changed))
		case condition.Status == "True" || condition.Type == "Available":
			c.changed = kube.Later(c.changed, kube.Later(kube.Time(condition.Changed), kube.Time(condition.Updated)))
		}
	}
	if c.kind == kindDaemonSet {
		spec, _ := kube.Decode[struct {
			Template corev1.PodTemplateSpec `json:"template"`
		}](o.Spec)
		c.placement = new(kube.PlacementOf(spec.Template.Spec))
	}
}

var webhookPattern = regexp.MustCompile(`failed calling webhook .*"https://([a-z0-9-]{1,63})\.([a-z0-9-]{1,63})\.svc`)

func refusalOf(message string, since time.Time) *refusal {
	r := &refusal{since: since, quota: strings.Contains(message, "quota")}
	if groups := webhookPattern.FindStringSubmatch(message); groups != nil {
		r.webhook = kube.Key{Namespace: strings.Clone(groups[2]), Name: strings.Clone(groups[1])}
	}
	return r
}

func releaseOf(o *kube.Object) string {
	if by := helm.RenderedBy(o); by.Namespace == o.Metadata.Namespace {
		return check.Label(by.Name)
	}
	return ""
}
