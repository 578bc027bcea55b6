# `make help` lists the targets; docs/development.md says more.

RAMJET_PARTS ?= .parts
export RAMJET_PARTS := $(abspath $(RAMJET_PARTS))

RAMJET := $(CURDIR)/bin/ramjet
LINT   := "$(RAMJET_PARTS)/bin/golangci-lint"

PACKAGES  ?= ./...
TESTFLAGS ?=
SETS      ?= test lint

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
.PHONY: test
test: build ## Run the tests (PACKAGES, TESTFLAGS)
	@scripts/parts test
	RAMJET_TEST_BINARY="$(RAMJET)" go test -count=1 -timeout=30m $(PACKAGES) $(TESTFLAGS)

.PHONY: lint
lint: ## Run go vet and golangci-lint on all code
	@scripts/parts lint
	go vet ./...
	$(LINT) run ./...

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
