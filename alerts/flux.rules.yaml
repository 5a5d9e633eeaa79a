# docs/alerts.md explains the shape that these expressions share.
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
            max without (instance, pod, node, pod_template_hash) (
              cozystack_helmrelease_deadlock
              or (last_over_time(cozystack_helmrelease_deadlock[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="flux"} == 1)
            ) == 1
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
            max without (instance, pod, node, pod_template_hash) (
              cozystack_helmrelease_dependency_missing
              or (last_over_time(cozystack_helmrelease_dependency_missing[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="flux"} == 1)
            ) == 1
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
            max without (instance, pod, node, pod_template_hash) (
              cozystack_helmrelease_needs_action
              or (last_over_time(cozystack_helmrelease_needs_action[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="flux"} == 1)
            ) == 1
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.release }}"
          annotations:
            summary: A HelmRelease fails in a way that no retry will heal.
            description: "{{ $labels.release_namespace }}/{{ $labels.release }} fails with the cause {{ $labels.cause }}."
            runbook_url: RUNBOOK_BASE_URL/HelmReleaseNeedsAction.md

        - alert: UpgradeHazard
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_upgrade_hazard
              or (last_over_time(cozystack_upgrade_hazard[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="flux"} == 1)
            ) == 1
          for: 30m
          labels:
            severity: informational
            service: cozystack-exporter
            exported_instance: "{{ $labels.hazard }}/{{ $labels.release_namespace }}/{{ $labels.release }}"
          annotations:
            summary: Something works today, but will fail in an upgrade.
            description: "{{ if $labels.release }}{{ $labels.release_namespace }}/{{ $labels.release }}{{ else }}The cluster{{ end }} has the hazard {{ $labels.hazard }}."
            runbook_url: RUNBOOK_BASE_URL/UpgradeHazard.md
