version: "2"
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, gochecknoinits, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    rules:
      # Test doubles have the signatures of what they stand for.
      - {path: _test\.go, linters: [unparam]}
  settings:
    depguard:
      # Imports follow the data: foundations, then domains, then presenters.
      rules:
        foundations:
          files: ["${base-path}/internal/{central,check,compress,files,helm,kube,table,text}/**", "!$test"]
          list-mode: lax
          allow: [cozystack-exporter/internal/central, cozystack-exporter/internal/check, cozystack-exporter/internal/helm, cozystack-exporter/internal/kube, cozystack-exporter/internal/table, cozystack-exporter/internal/text]
          deny:
            - {pkg: cozystack-exporter, desc: a foundation knows no domain and no presenter}
        presenters:
          files: ["${base-path}/internal/ui/**"]
          list-mode: lax
          allow: [cozystack-exporter/internal, cozystack-exporter/collector, cozystack-exporter/docs]
          deny:
            - {pkg: cozystack-exporter, desc: a presenter knows no domain}
        ovn:
          files: ["${base-path}/ovn/**", "!$test"]
          list-mode: lax
          allow: [cozystack-exporter/ovn, cozystack-exporter/internal]
          deny: &beyond-a-domain
            - {pkg: cozystack-exporter, desc: a domain knows no other domain}
            - {pkg: cozystack-exporter/internal/ui, desc: a domain knows no presenter}
            - {pkg: github.com/prometheus, desc: only collector knows Prometheus}
        tenants:
          files: ["${base-path}/tenants/**", "!$test"]
          list-mode: lax
          allow: [cozystack-exporter/tenants, cozystack-exporter/internal]
          deny: *beyond-a-domain
        migration:
          files: ["${base-path}/migration/**", "!$test"]
          list-mode: lax
          allow: [cozystack-exporter/migration, cozystack-exporter/internal]
          deny: *beyond-a-domain
        flux:
          files: ["${base-path}/flux/**", "!$test"]
          list-mode: lax
          allow: [cozystack-exporter/flux, cozystack-exporter/internal]
          deny: *beyond-a-domain
        network:
          files: ["${base-path}/network/**", "!$test"]
          list-mode: lax
          allow: [cozystack-exporter/network, cozystack-exporter/internal]
          deny: *beyond-a-domain
        platform:
          files: ["${base-path}/platform/**", "!$test"]
          list-mode: lax
          allow: [cozystack-exporter/platform, cozystack-exporter/internal]
          deny: *beyond-a-domain
    misspell:
      ignore-rules: [cancelled, cancellable, labelled]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
