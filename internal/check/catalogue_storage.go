package check

import "time"

// The checks of the storage collector.
const (
	VolumeUnavailable     Name = "VolumeUnavailable"
	StoragePoolAtRisk     Name = "StoragePoolAtRisk"
	LinstorControllerDown Name = "LinstorControllerDown"
	SatelliteOffline      Name = "SatelliteOffline"
	VolumeDegraded        Name = "VolumeDegraded"
	StoragePoolLow        Name = "StoragePoolLow"
)

func storageChecks() []Definition {
	return []Definition{
		{
			Name:        StoragePoolAtRisk,
			Severity:    Critical,
			Wait:        time.Minute,
			Labels:      "node pool cause",
			Gauge:       "cozystack_storage_pool_at_risk",
			Condition:   "== 1",
			Help:        "1 if a pool reports an error, or is thin and has under 3% free.",
			Summary:     "A storage pool is failing, or about to.",
			Description: "The pool <pool> on <node> is at risk (<cause>).",
			Subject:     "<node>/<pool>",
		},
		{
			Name:        VolumeUnavailable,
			Severity:    Critical,
			Wait:        time.Minute,
			Labels:      "volume_namespace volume cause",
			Gauge:       "cozystack_volume_unavailable",
			Condition:   "== 1",
			Help:        "1 if a volume has no quorum, no good copy or a split brain, or is missing.",
			Summary:     "A volume cannot be used.",
			Description: "<volume_namespace>/<volume> is unavailable (<cause>).",
			Subject:     "<volume_namespace>/<volume>",
		},
		{
			Name:        LinstorControllerDown,
			Severity:    Warning,
			Wait:        5 * time.Minute,
			Symptom:     true,
			Gauge:       "cozystack_linstor_controller_down",
			Condition:   "== 1",
			Help:        "1 if LINSTOR's controller crashes, or has not run or answered for five minutes.",
			Summary:     "LINSTOR's controller is down.",
			Description: "No volume can be made or attached, and the state of all is unknown.",
			Subject:     "linstor-controller",
		},
		{
			Name:        SatelliteOffline,
			Severity:    Warning,
			Wait:        10 * time.Minute,
			Labels:      "node",
			Symptom:     true,
			Gauge:       "cozystack_satellite_offline",
			Condition:   "== 1",
			Help:        "1 if LINSTOR's satellite on the node is not online.",
			Summary:     "LINSTOR has lost a node's satellite.",
			Description: "The satellite on <node> is not online.",
			Subject:     "<node>",
		},
		{
			Name:        VolumeDegraded,
			Severity:    Warning,
			Wait:        10 * time.Minute,
			Labels:      "volume_namespace volume cause",
			Symptom:     true,
			Gauge:       "cozystack_volume_degraded",
			Condition:   "== 1",
			Help:        "1 if a volume has fewer good copies than it should.",
			Summary:     "A volume has lost a copy.",
			Description: "<volume_namespace>/<volume> is degraded (<cause>).",
			Subject:     "<volume_namespace>/<volume>",
		},
		{
			Name:        StoragePoolLow,
			Severity:    Warning,
			Wait:        15 * time.Minute,
			Labels:      "node pool",
			Gauge:       "cozystack_storage_pool_low",
			Condition:   "== 1",
			Help:        "1 if a pool has under 10% free.",
			Summary:     "A storage pool is running out of space.",
			Description: "The pool <pool> on <node> has under 10% free.",
			Subject:     "<node>/<pool>",
		},
	}
}
