# Every later release must read this file unchanged.
version: 1
accept:
  - check: TenantHashDrift
    labels:
      tenant_namespace: "tenant-old*"
    reason: These tenants are being retired.
    until: 2027-01-31
  - check: ComponentVersionSkew
    reason: >
      One component is pinned
      on purpose.
  - check: HelmReleaseStuck
    labels: {release_namespace: tenant-lab, release: redis-test}
    reason: A user's experiment.
    until: "2027-01-31T18:00:00+02:00"
