package lab

// UpgradeTrouble makes each check of the flux and platform collectors hold, but for the apps API.
func UpgradeTrouble() []Object {
	failing := func(name, spec, message string) Object {
		return New("HelmRelease", "apps", name,
			YAML(`{spec: %s, status: {conditions: [{type: Ready, status: "False", message: %q}]}}`, spec, message))
	}
	renderedBy := func(parent string, object Object) Object {
		object["metadata"].(Object)["labels"] = YAML(
			`{helm.toolkit.fluxcd.io/name: %s, helm.toolkit.fluxcd.io/namespace: apps}`, parent)
		return object
	}
	workload := func(kind, namespace, name, tag string) Object {
		return New(kind, namespace, name, YAML(`{apiVersion: apps/v1, spec: {selector: {matchLabels: {app: a}},
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: "mirror.example:5000/%s:%s"}]}}}}`,
			name, tag))
	}
	return []Object{
		Flux15(),
		failing("parent", "{}", "timeout"),
		renderedBy("parent", failing("child", "{dependsOn: [{name: parent}]}", "dependency is not ready")),
		failing("blocked", "{dependsOn: [{name: child}]}", "dependency is not ready"),
		failing("lonely", "{dependsOn: [{name: ghost}]}", "unable to get dependency"),
		failing("db", "{}", `StatefulSet.apps "db" is invalid: spec: Forbidden: `+
			"updates to statefulset spec for fields other than 'replicas' are forbidden"),
		renderedBy("db", workload("StatefulSet", "apps", "db", "1")),
		Release("apps", "forced", "", YAML(`upgrade: {force: true, serverSideApply: enabled}`)),
		New("WorkloadMonitor", "apps", "db", YAML(`status: {operational: false}`)),
		New("Cozystack", "cozy-system", "cozystack", nil),
		New("Cozystack", "apps", "stray", nil),
		workload("Deployment", "cozy-system", "cozystack-operator", "v1.6.2"),
		workload("Deployment", "cozy-system", "cozystack-ui", "v1.6.1"),
	}
}
