package flux

import (
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// linkCauses says what other collectors' findings can explain a stuck release, and which it explains.
func (w *waits) linkCauses(f *check.Finding, key kube.Key, t *trouble) {
	switch cause := f.Labels["cause"]; {
	case cause == causeNotReconciled, cause == causeUninstallStuck && t.cause == "":
		f.Needs = helm.ControllerDown(w.releases[key].shard)
	case t.details == nil || t.remote:
	case cause == causeSourceNotReady && t.fileLost:
		f.Needs = helm.SourceControllerDown()
	case cause == causeWebhookUnreachable:
		for _, service := range t.objects {
			f.Needs = append(f.Needs, service.thing().Down())
		}
	case cause == causeWorkloadNotReady || cause == causeHookFailed:
		for _, workload := range w.namedWorkloads(key, t) {
			f.About = append(f.About, workload.thing())
			f.Needs = append(f.Needs, workload.thing().Stranded())
		}
	}
}

// namedWorkloads are those that the finding of a timeout names.
func (w *waits) namedWorkloads(key kube.Key, t *trouble) (named []ref) {
	suspects := w.pods.suspectsOf(key, t)
	if len(t.objects) == 0 {
		workload, _, found := w.failingPod(key, t, suspects)
		if !found {
			return nil
		}
		suspects = []ref{workload}
	}
	for _, workload := range suspects {
		if believable(key.Namespace, workload.Namespace) {
			named = append(named, workload)
		}
	}
	return named
}

func (r ref) thing() check.Thing { return check.Object(r.kind, r.Namespace, r.Name) }
