package lab

import (
	"cmp"
	"os"
)

// BenchmarkTarget returns the ovn-central to measure: that of KUBECONFIG and
// OVN_NAMESPACE, which is only read, or else one in a new lab.
func BenchmarkTarget(t T) (kubeconfig, namespace string) {
	if kubeconfig := os.Getenv("KUBECONFIG"); kubeconfig != "" {
		return kubeconfig, cmp.Or(os.Getenv("OVN_NAMESPACE"), "cozy-kubeovn")
	}
	cluster := StartCluster(t)
	return cluster.Kubeconfig, StartCentral(t, cluster, CentralOptions{}).Namespace
}
