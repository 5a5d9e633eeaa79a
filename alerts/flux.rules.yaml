# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-flux
spec:
  groups:
    - name: cozystack-exporter.flux
      rules:
        - alert: HelmReleaseDeadlock
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_helmrelease_deadlock) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_helmrelease_deadlock[3m])) == 1
              unless ignoring (release_namespace, release, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="flux"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="HelmReleaseDeadlock", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="HelmReleaseDeadlock"} < 1200
              )
            )
          for: 20m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.release }}"
          annotations:
            summary: HelmReleases wait for each other.
            description: "{{ $labels.release_namespace }}/{{ $labels.release }} is on a cycle of waits that no retry will end."
            runbook_url: RUNBOOK_BASE_URL/HelmReleaseDeadlock.md

        - alert: HelmReleaseDependencyMissing
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_helmrelease_dependency_missing) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_helmrelease_dependency_missing[3m])) == 1
              unless ignoring (release_namespace, release, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="flux"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="HelmReleaseDependencyMissing", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="HelmReleaseDependencyMissing"} < 900
              )
            )
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.release }}"
          annotations:
            summary: A HelmRelease depends on one that does not exist.
            description: "{{ $labels.release_namespace }}/{{ $labels.release }} cannot be installed or upgraded until its dependsOn is met."
            runbook_url: RUNBOOK_BASE_URL/HelmReleaseDependencyMissing.md

        - alert: HelmReleaseNeedsAction
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_helmrelease_needs_action) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_helmrelease_needs_action[3m])) == 1
              unless ignoring (release_namespace, release, cause, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="flux"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="HelmReleaseNeedsAction", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="HelmReleaseNeedsAction"} < 900
              )
            )
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.release }}"
          annotations:
            summary: A HelmRelease fails in a way that no retry will heal.
            description: "{{ $labels.release_namespace }}/{{ $labels.release }} fails with the cause {{ $labels.cause }}."
            runbook_url: RUNBOOK_BASE_URL/HelmReleaseNeedsAction.md

        - alert: HelmReleaseStuck
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_helmrelease_stuck) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_helmrelease_stuck[3m])) == 1
              unless ignoring (release_namespace, release, cause, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="flux"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="HelmReleaseStuck", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="HelmReleaseStuck"} < 900
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="HelmReleaseStuck"})
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.release }}"
          annotations:
            summary: A HelmRelease is stuck, and holds up all that waits on it.
            description: "{{ $labels.release_namespace }}/{{ $labels.release }} is stuck with the cause {{ $labels.cause }}."
            runbook_url: RUNBOOK_BASE_URL/HelmReleaseStuck.md

        - alert: SourceNotReady
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_source_not_ready) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_source_not_ready[3m])) == 1
              unless ignoring (kind, source_namespace, source, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="flux"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="SourceNotReady", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="SourceNotReady"} < 900
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="SourceNotReady"})
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.kind }}/{{ $labels.source_namespace }}/{{ $labels.source }}"
          annotations:
            summary: A source of charts fails.
            description: "The {{ $labels.kind }} {{ $labels.source }} is not Ready, so nothing new reaches the releases that come from it."
            runbook_url: RUNBOOK_BASE_URL/SourceNotReady.md

        - alert: PackageBlocked
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_package_blocked) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_package_blocked[3m])) == 1
              unless ignoring (package, cause, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="flux"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="PackageBlocked", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="PackageBlocked"} < 900
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="PackageBlocked"})
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.package }}"
          annotations:
            summary: A Package writes none of its releases.
            description: "The Package {{ $labels.package }} is blocked with the cause {{ $labels.cause }}."
            runbook_url: RUNBOOK_BASE_URL/PackageBlocked.md

        - alert: UpgradeHazard
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_upgrade_hazard) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_upgrade_hazard[3m])) == 1
              unless ignoring (release_namespace, release, hazard, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="flux"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="UpgradeHazard", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="UpgradeHazard"} < 1800
              )
            )
          for: 30m
          labels:
            severity: informational
            service: cozystack-exporter
            exported_instance: "{{ $labels.hazard }}/{{ $labels.release_namespace }}/{{ $labels.release }}"
          annotations:
            summary: Something works today, but will fail in an upgrade.
            description: "{{ with $labels.release_namespace }}{{ . }}{{ else }}The cluster{{ end }}{{ with $labels.release }}/{{ . }}{{ end }} has the hazard {{ $labels.hazard }}."
            runbook_url: RUNBOOK_BASE_URL/UpgradeHazard.md
