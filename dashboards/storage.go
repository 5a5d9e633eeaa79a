package main

import "github.com/grafana/grafana-foundation-sdk/go/dashboard"

func storageDashboard() *builder {
	volumes := func(state string) string { return `max(cozystack_volumes{state="` + state + `"})` }
	const free = "min by (pool_node, pool) (cozystack_storage_pool_free_bytes / cozystack_storage_pool_size_bytes)"
	troubled := problems("volume_namespace, volume, cause",
		"unavailable", "cozystack_volume_unavailable", "degraded", "cozystack_volume_degraded")
	return newDashboard("cozystack-storage", "Cozystack / Storage", "LINSTOR's volumes, satellites and pools.").
		WithPanel(count("Volumes unavailable", "Their I/O hangs or fails.", volumes("unavailable"), "", bad)).
		WithPanel(count("Volumes degraded", "They have lost a copy.", volumes("degraded"), "", doubt)).
		WithPanel(count("Volumes unknown", "No copy of them reports a state.", volumes("unknown"), "", doubt)).
		WithPanel(count("Satellites offline", "LINSTOR's agents that it cannot reach.",
			`max(cozystack_satellites{state="offline"})`, "", doubt)).
		WithPanel(stat("Least free pool", "The share that is free in the fullest pool.", "min("+free+")", "").
			Unit("percentunit").Thresholds(colours(step{0, bad}, step{0.03, doubt}, step{0.1, good}))).
		WithPanel(collectorsStat("storage")).
		WithRow(dashboard.NewRowBuilder("Volumes and pools")).
		WithPanel(graph("Volumes", "One in progress is new, or is syncing.",
			"max by (state) (cozystack_volumes)", "{{state}}")).
		WithPanel(list("Volumes in trouble", "Each by its claim.", troubled)).
		WithPanel(graph("Free share of each pool", "A pool is low under 10%, and a thin one at risk under 3%.",
			free, "{{pool_node}}/{{pool}}").Unit("percentunit").Max(1).Span(24))
}
