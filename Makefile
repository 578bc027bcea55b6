# `make help` lists the targets; docs/development.md says more.

RAMJET_PARTS ?= .parts
export RAMJET_PARTS := $(abspath $(RAMJET_PARTS))

RAMJET := $(CURDIR)/bin/ramjet
LINT   := "$(RAMJET_PARTS)/bin/golangci-lint"

PACKAGES  ?= ./...
TESTFLAGS ?=
SETS      ?= test lint
BENCH     ?=
MODULES   ?= $(dir $(shell git ls-files --cached --others --exclude-standard go.mod '*/go.mod' ':!*/testdata/*'))

.NOTPARALLEL:

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build bin/ramjet
	go build -o bin/ramjet ./cmd/ramjet

.PHONY: parts
parts: ## Fetch the real parts (SETS: demo, test, lint, long, bench)
	@scripts/parts $(SETS)

# Go's test cache cannot see a change to the binary or to the parts, hence -count.
# Vet is left to lint, which spares analyzing every dependency twice.
# End-to-end tests mostly wait, so more of them run at once than there are cores.
.PHONY: test
test: build ## Run the tests (PACKAGES, TESTFLAGS)
	@scripts/parts test
	RAMJET_TEST_BINARY="$(RAMJET)" go test -count=1 -vet=off -timeout=30m -parallel=8 $(PACKAGES) $(TESTFLAGS)

# $(call long,PACKAGES,FLAGS) runs tests at full size.
long = RAMJET_FULL_SIZE=1 $(MAKE) test PACKAGES='$(1)' TESTFLAGS="-v -timeout=3h $(2) $(TESTFLAGS)"

.PHONY: test-aws test-bumps test-clouds test-crash test-crossplane test-manifests test-ops test-oracle test-packaging test-race test-shards test-soak fuzz
test-aws: ## Long: create, poll and delete over 100 kinds of providers/aws on moto
	$(call long,./test/clouds,-run TestAWS)

test-bumps: ## Long: bump aws and google across a major version, with live resources too
	@scripts/parts long
	$(call long,./test/generate ./test/e2e,-tags=long -run 'TestBumps|AWSMajorVersion')

test-clouds: ## Long: generate, compile and submit the CRDs of all 18 providers
	$(call long,./test/clouds,-run 'TestProviders|TestExamples')

test-crash: ## Long: run the whole crash matrix, and restore aws resources too (RAMJET_CRASH_SEED)
	$(call long,./test/crash)

test-crossplane: build ## Long: check packages with Crossplane's linter and CLI, and a real registry
	@scripts/parts test
	RAMJET_TEST_BINARY="$(RAMJET)" go test -C test/crossplane -count=1 -vet=off -timeout=2h -v . $(TESTFLAGS)

test-manifests: ## Long: dry-run a file of Upjet's aws manifests against providers/aws (MANIFESTS)
	RAMJET_MANIFESTS="$(abspath $(MANIFESTS))" $(call long,./test/clouds,-tags=manifests -run TestUpjetManifests)

test-ops: ## Long: import, discover, plan and export, beside OpenTofu
	$(call long,./test/ops,-parallel=2)

test-oracle: ## Long: compare edits with OpenTofu on aws, vault, postgresql and kubernetes
	$(call long,./test/oracle,-parallel=2)

test-packaging: ## Long: package and run all of aws, and install Ramjet from an archive and from Git
	$(call long,./test/packaging,-tags=long -parallel=2)

test-race: ## Long: run the runtime's tests, and the controller in them, under the race detector
	GOFLAGS=-race $(MAKE) test PACKAGES='./runtime/... ./test/e2e ./test/faults'

test-shards: ## Long: split 1,000 resources over two shards, and kill a leader
	$(call long,./test/e2e,-run TestShardsSurvive)

test-soak: ## Long: poll 500 resources for 15 minutes, and run beside 4,000 Secrets and 900 CRDs
	$(call long,./test/faults,-parallel=2 -run 'LevelsOff|CostNoMemory|ExpiresWhileIdle')

fuzz: ## Long: run each fuzz test for FUZZTIME, 30s by default (PACKAGES)
	@go test -list '^Fuzz' $(PACKAGES) | awk '/^Fuzz/ { names[n++] = $$1 } /^ok/ { while (n) print $$2, names[--n] }' | \
		while read -r package name; do go test "$$package" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(or $(FUZZTIME),30s) || exit; done

.PHONY: release
release: ## Build the release archives (VERSION, PLATFORMS, DIST)
	go run ./internal/release/pack -version="$(VERSION)" $(if $(PLATFORMS),-platforms="$(PLATFORMS)") $(if $(DIST),-out="$(DIST)")

.PHONY: lint
lint: ## Run golangci-lint, which includes go vet, on every Go module (MODULES)
	@scripts/parts lint
	@set -e; for module in $(MODULES); do echo "lint $$module"; (cd "$$module" && $(LINT) run ./...); done

.PHONY: tidy
tidy: ## Tidy every Go module, as a change to Ramjet's dependencies needs
	@set -e; go mod tidy; for module in $(MODULES); do go mod tidy -C "$$module"; done

.PHONY: generate
generate: build ## Regenerate the committed output
	go generate ./...

.PHONY: check-generated
check-generated: ## Regenerate, and fail if that changes anything
	@scripts/unchanged $(MAKE) generate

.PHONY: demo demo-up demo-down
demo: build ## Generate a provider and run it on a throwaway cluster
	@scripts/parts demo
	@RAMJET_TEST_BINARY="$(RAMJET)" go run ./internal/demo

demo-up: build ## The same, leaving the cluster and the controller running
	@scripts/parts demo
	@go build -o bin/demo ./internal/demo
	@RAMJET_TEST_BINARY="$(RAMJET)" bin/demo up

demo-down: ## Stop what demo-up left running
	@go run ./internal/demo down

.PHONY: bench test-bench
bench: build ## Measure Ramjet beside Upjet (BENCH: flags and sections, or -help)
	@scripts/parts bench
	@RAMJET_TEST_BINARY="$(RAMJET)" go run -C bench . $(BENCH)

test-bench: ## Run the unit tests of the benchmarks
	go test -C bench -vet=off ./internal/report
