package tenants

import (
	"fmt"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// hashingChart is the only version of the tenant chart that ever published a hash.
const hashingChart = "1.9.1"

func hashingChartDefaults() values {
	return values{
		"host": "", "etcd": false, "monitoring": false, "ingress": false, "seaweedfs": false,
		"isolated": true, "resourceQuotas": values{},
	}
}

// carriesHash reports whether a tenant gets and gives its configuration as a hash.
func (s *snapshot) carriesHash(t tenant) bool {
	_, publishes := s.hashMaps[kube.Key{Namespace: t.namespace(), Name: tenantHashMap}]
	return !t.reads("Secret", valuesSecret) && (publishes || t.reads("ConfigMap", tenantHashMap, systemHashMap))
}

func (s *snapshot) storedHash(namespace, name string) (hash string, found bool) {
	e, found := s.hashMaps[kube.Key{Namespace: namespace, Name: name}].entries[hashKey]
	return textOf(e.scalar), found
}

func (s *snapshot) judgeHashOutput(t tenant, composed values) outcome {
	if version, _, _ := strings.Cut(t.latest.ChartVersion, "+"); version != hashingChart {
		return unknown(reasonChartVersion, t.key)
	}
	name := kube.Key{Namespace: t.namespace(), Name: tenantHashMap}
	switch stored, found := s.storedHash(name.Namespace, name.Name); {
	case !found && !s.holds("ConfigMap", name.Namespace):
		return unknown(reasonNotInFiles, name)
	case !found && !s.anyTenantPublishes():
		// The chart gained the ConfigMap without a new version number.
		return unknown(reasonNothingToCompare, kube.Key{})
	case !found:
		return outcome{
			state:  stateDrifted,
			reason: reasonMissing,
			remedy: s.rerender(t.key, "ConfigMap", name),
			detail: fmt.Sprintf(
				"ConfigMap %s or its key %s is missing, so the tenant's applications do not notice its changes.", name,
				hashKey),
		}
	case stored != chartHash(withDefaults(composed)):
		return outcome{
			state:  stateDrifted,
			remedy: s.rerender(t.key, "ConfigMap", name),
			detail: fmt.Sprintf("The key %s of ConfigMap %s is not the hash of the values of HelmRelease %s.", hashKey,
				name, t.key),
		}
	default:
		return outcome{state: stateInSync}
	}
}

func (s *snapshot) anyTenantPublishes() bool {
	_, system := s.hashMaps[kube.Key{Namespace: rootNamespace, Name: systemHashMap}]
	return len(s.hashMaps) > 1 || (len(s.hashMaps) == 1 && !system)
}

// withDefaults follows Helm, where a null removes a key that has a default.
func withDefaults(composed values) values {
	result := hashingChartDefaults()
	for key, value := range composed {
		if _, hasDefault := result[key]; hasDefault && value == nil {
			delete(result, key)
		} else {
			result[key] = value
		}
	}
	return result
}

func (s *snapshot) judgeSystemHash() outcome {
	input := values{"values": values{}}
	for key, name := range platformMaps() {
		input[key] = s.platform[name]
	}
	switch stored, found := s.storedHash(rootNamespace, systemHashMap); {
	case !found || !s.holds("ConfigMap", helm.SystemNamespace):
		return unknown(reasonNothingToCompare, kube.Key{})
	case stored == chartHash(input):
		return outcome{state: stateInSync}
	default:
		return outcome{
			state: stateDrifted,
			detail: fmt.Sprintf("The key %s of ConfigMap %s/%s is not the hash of the ConfigMaps cozystack, "+
				"cozystack-branding and cozystack-scheduling, "+
				"so changes to the platform reach no tenant.", hashKey, rootNamespace, systemHashMap),
			remedy: []check.Step{
				check.Advice("The installer rewrites it every minute. See why it does not:"),
				check.Kubectl(helm.SystemNamespace, "logs deployment/cozystack --all-containers --tail=50"),
			},
		}
	}
}
