rule_files: [flux.rules.yaml]
tests:
  - name: HelmReleaseDeadlock
    interval: 1m
    input_series:
      - &working
        series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="flux"}'
        values: 1x80
      - series: 'cozystack_helmrelease_deadlock{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", release="db"}'
        values: _x5 1x21 stale
    alert_rule_test:
      - {alertname: HelmReleaseDeadlock, eval_time: 24m}
      - alertname: HelmReleaseDeadlock
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/db, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a, release: db}
            exp_annotations:
              summary: HelmReleases wait for each other.
              description: "tenant-a/db is on a cycle of waits that no retry will end."
              runbook_url: RUNBOOK_BASE_URL/HelmReleaseDeadlock.md
      - {alertname: HelmReleaseDeadlock, eval_time: 27m}

  - name: HelmReleaseDependencyMissing
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_helmrelease_dependency_missing{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", release="db"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: HelmReleaseDependencyMissing, eval_time: 19m}
      - alertname: HelmReleaseDependencyMissing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/db, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a, release: db}
            exp_annotations:
              summary: A HelmRelease depends on one that does not exist.
              description: "tenant-a/db cannot be installed or upgraded until its dependsOn is met."
              runbook_url: RUNBOOK_BASE_URL/HelmReleaseDependencyMissing.md
      - {alertname: HelmReleaseDependencyMissing, eval_time: 22m}

  - name: HelmReleaseNeedsAction
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_helmrelease_needs_action{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", release="db", cause="immutable_field"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: HelmReleaseNeedsAction, eval_time: 19m}
      - alertname: HelmReleaseNeedsAction
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/db, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a, release: db, cause: immutable_field}
            exp_annotations:
              summary: A HelmRelease fails in a way that no retry will heal.
              description: "tenant-a/db fails with the cause immutable_field."
              runbook_url: RUNBOOK_BASE_URL/HelmReleaseNeedsAction.md
      - {alertname: HelmReleaseNeedsAction, eval_time: 22m}

  - name: UpgradeHazard
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_upgrade_hazard{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", release="db", hazard="force_with_ssa"}'
        values: _x5 1x31 stale
    alert_rule_test:
      - {alertname: UpgradeHazard, eval_time: 34m}
      - alertname: UpgradeHazard
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: informational, service: cozystack-exporter, exported_instance: force_with_ssa/tenant-a/db, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a, release: db, hazard: force_with_ssa}
            exp_annotations:
              summary: Something works today, but will fail in an upgrade.
              description: "tenant-a/db has the hazard force_with_ssa."
              runbook_url: RUNBOOK_BASE_URL/UpgradeHazard.md
      - {alertname: UpgradeHazard, eval_time: 37m}

  - name: HelmReleaseStuck
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="flux"}'
        values: 1x80
      - series: 'cozystack_helmrelease_stuck{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", release="db", cause="missing_crd"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: HelmReleaseStuck, eval_time: 19m}
      - alertname: HelmReleaseStuck
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "tenant-a/db", job: cozystack-exporter, cluster: eu, release_namespace: "tenant-a", release: "db", cause: "missing_crd"}
            exp_annotations:
              summary: A HelmRelease is stuck, and holds up all that waits on it.
              description: "tenant-a/db is stuck with the cause missing_crd."
              runbook_url: RUNBOOK_BASE_URL/HelmReleaseStuck.md
      - {alertname: HelmReleaseStuck, eval_time: 22m}

  - name: SourceNotReady
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="flux"}'
        values: 1x80
      - series: 'cozystack_source_not_ready{job="cozystack-exporter", cluster="eu", instance="a", kind="OCIRepository", source_namespace="cozy-system", source="charts"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: SourceNotReady, eval_time: 19m}
      - alertname: SourceNotReady
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "OCIRepository/cozy-system/charts", job: cozystack-exporter, cluster: eu, kind: "OCIRepository", source_namespace: "cozy-system", source: "charts"}
            exp_annotations:
              summary: A source of charts fails.
              description: "The OCIRepository charts is not Ready, so nothing new reaches the releases that come from it."
              runbook_url: RUNBOOK_BASE_URL/SourceNotReady.md
      - {alertname: SourceNotReady, eval_time: 22m}

  - name: PackageBlocked
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="flux"}'
        values: 1x80
      - series: 'cozystack_package_blocked{job="cozystack-exporter", cluster="eu", instance="a", package="cozystack.velero", cause="variant_missing"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: PackageBlocked, eval_time: 19m}
      - alertname: PackageBlocked
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "cozystack.velero", job: cozystack-exporter, cluster: eu, package: "cozystack.velero", cause: "variant_missing"}
            exp_annotations:
              summary: A Package writes none of its releases.
              description: "The Package cozystack.velero is blocked with the cause variant_missing."
              runbook_url: RUNBOOK_BASE_URL/PackageBlocked.md
      - {alertname: PackageBlocked, eval_time: 22m}
