package flux

// The phrases are those of Helm 3 and 4, helm-controller, the API server and Go's network stack.

type wording struct {
	cause   string
	phrases []string
}

const noKubeconfigPhrase = "could not get KubeConfig"

// wordings are in the order to try them, since they nest: a template can say
// anything, a hook ends in a timeout, and a webhook's timeout reads like a wait's.
func wordings() []wording {
	return []wording{
		{causeRenderError, []string{
			"execution error at (", "execution error in (", "parse error at (", "parse error in (",
			`executing "`, ": template: ", "rendering template failed",
			"values don't meet the specifications of the schema", "type mismatch on ",
			"chart dependencies processing failed",
			"YAML parse error on", "error converting YAML to JSON", "error parsing YAML", "MalformedYAMLError",
			"error merging manifests", "error while running post render", "error while parsing post rendered output",
		}},
		{causeKubernetesVersion, []string{"chart requires kubeVersion"}},
		{causeRemovedAPI, []string{
			"current release manifest contains removed kubernetes api",
			"from current release manifest: resource mapping not found",
			"from current release manifest: [resource mapping not found",
		}},
		{causeForceConflict, []string{"and force replace together"}},
		{causeNoDeployedReleases, []string{"has no deployed releases"}},
		{causeImmutableField, []string{
			"is immutable", "are immutable", setSpecPhrase + " for fields other than", "may not change once set",
			"cannot change roleRef", "pod updates may not change fields", "updates to parameters are forbidden",
			"updates to provisioner are forbidden",
		}},
		{causeStrictSchema, []string{
			"field not declared in schema", "failed to create typed patch object", "must be of type",
		}},
		{causeReleaseTooLarge, []string{
			"is invalid: data: Too long", "Request entity too large", "request is too large", "message larger than max",
		}},
		{causeHookFailed, []string{
			"hooks failed", "failed pre-install", "failed post-install", "failed pre-upgrade", "failed post-upgrade",
		}},
		{causeWebhookUnreachable, []string{"failed calling webhook", "conversion webhook for"}},
		{causeMissingCRD, []string{
			"no matches for kind", "resource mapping not found", "ensure CRDs are installed first",
		}},
		{causeOwnershipConflict, []string{
			"invalid ownership metadata", "cannot be imported into the current release", " cannot be owned: ",
		}},
		{causeRejected, []string{"denied the request", "denied request", "is forbidden", "is invalid"}},
		{causeWorkloadNotReady, []string{
			"timeout waiting for", "stalled resources", " not ready. status: ", "resource not ready, name: ",
		}},
		{causeAPIUnreachable, []string{
			noKubeconfigPhrase, "cluster unreachable", "cluster reachability check failed",
			"could not get server version from Kubernetes", "could not get apiVersions from Kubernetes",
			"failed to query with labels",
			"i/o timeout", "connection refused", "connection reset by peer", "connection timed out", "no route to host",
			"no such host", "TLS handshake timeout", "client connection lost", "Client.Timeout exceeded",
			"etcdserver: ", "the server was unable to return a response in the time allotted",
			"the server is currently unable to handle the request", "request did not complete within",
		}},
		// These name nothing. They come last, as a request that fails can end in the same words.
		{causeWorkloadNotReady, []string{
			"timed out waiting for", "deadline exceeded", "would exceed context deadline", "client rate limiter Wait",
		}},
	}
}
