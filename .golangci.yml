version: "2"
linters:
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gochecknoinits
    - gocritic
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    rules:
      # Test doubles have the signatures of what they stand for.
      - {path: _test\.go, linters: [unparam]}
  settings:
    depguard:
      # Imports follow the data: foundations, then domains, then presenters.
      rules:
        foundations:
          files: ["${base-path}/internal/{cause,central,check,compress,domain,files,helm,kube,kubevirt,metric,podexec,podstate,table,tenancy,text}/**", "!$test"]
          list-mode: lax
          allow: [cozystack-exporter/internal]
          deny:
            - {pkg: cozystack-exporter, desc: a foundation knows no domain}
        presenters:
          files: ["${base-path}/internal/ui/**"]
          list-mode: lax
          allow: [cozystack-exporter/internal, cozystack-exporter/collector, cozystack-exporter/docs]
          deny:
            - {pkg: cozystack-exporter, desc: a presenter knows no domain}
        # Any other folder is a domain, so a new one needs no rule of its own.
        domains:
          files:
            - "${base-path}/*/**"
            - "!${base-path}/{alerts,collector,dashboards,deploy,docs,internal,test}/**"
            - "!$test"
          list-mode: lax
          # Go itself keeps the other domains out of ovn/internal.
          allow: [cozystack-exporter/internal, cozystack-exporter/ovn/internal]
          deny:
            - {pkg: cozystack-exporter, desc: a domain knows no other domain}
            - {pkg: github.com/prometheus, desc: only collector knows Prometheus}
        # This has a rule of its own, as depguard overlooks an entry that is the prefix of another.
        below-presenters:
          files: ["${base-path}/*/**", "!${base-path}/{collector,internal/ui,test}/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: cozystack-exporter/internal/ui, desc: neither a foundation nor a domain knows a presenter}
    gocritic:
      enabled-checks: [initClause]
    # The formatter wraps code and comments. This catches the strings that it cannot.
    lll: {line-length: 120, tab-width: 4}
    misspell:
      ignore-rules: [cancelled, cancellable, labelled]
formatters:
  enable: [gofmt, golines]
  settings:
    golines: {max-len: 120, tab-len: 4, shorten-comments: true, chain-split-dots: true}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
