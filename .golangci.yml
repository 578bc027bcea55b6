version: "2"

run:
  allow-parallel-runners: true
  build-tags: [long, manifests]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        schema:
          files: ["${base-path}/schema/**", "!$test"]
          deny:
            - {pkg: github.com/ramjet-io/ramjet/generator, desc: the schema model stands alone}
            - {pkg: github.com/ramjet-io/ramjet/runtime, desc: the schema model stands alone}
        runtime:
          files: ["${base-path}/runtime/**", "!$test"]
          deny:
            - {pkg: github.com/ramjet-io/ramjet/generator, desc: providers link the runtime without the generator}
            - {pkg: github.com/ramjet-io/ramjet/internal/testenv, desc: it is for tests}
    gocognit:
      min-complexity: 40
    modernize:
      disable: [omitzero] # Kubernetes API types keep omitempty on structs.
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008] # The defaults; an embedded field's name can make a call clearer.
    revive:
      enable-default-rules: true
      rules:
        - {name: context-as-argument, arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]}
        - {name: unused-parameter, disabled: true} # unparam knows when a signature is fixed.
    thelper:
      test: {begin: false, first: false}
      tb: {begin: false, name: false}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [gocognit, unparam]}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/ramjet-io/ramjet]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
