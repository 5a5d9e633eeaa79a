# The same flags for every target, so that one build cache serves them all.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
export PATH := $(PATH):$(CURDIR)/.tools/bin

CHART := deploy/cozystack-exporter
VERSION ?= $(shell sed -n 's/^appVersion: //p' $(CHART)/Chart.yaml)
REVISION ?= $(shell git describe --always --dirty --exclude='*' 2>/dev/null || echo unknown)
STAMP := github.com/prometheus/common/version
LDFLAGS := -s -w -X $(STAMP).Version=$(VERSION) -X $(STAMP).Revision=$(REVISION)

IMAGE ?= cozystack-exporter:$(VERSION)
BUILDER_IMAGE ?= golang:1.26
ARCH ?= $(shell go env GOARCH)
IMAGE_TOOL ?= $(shell docker info >/dev/null 2>&1 && echo docker || echo buildah)
IMAGE_FLAGS ?=
PLATFORMS ?= linux-amd64 linux-arm64

# The packages with concurrent parts. The outage tests also run a race build of the exporter.
CONCURRENT := ./collector ./internal/podexec ./internal/kube

.PHONY: build demo unit test soak fuzz bench lint generate image dist

build:
	go build -ldflags '$(LDFLAGS)' -o bin/cozystack-exporter .

demo: build
	test/setup.sh lab
	go build -o bin/demo ./test/demo
	@FAULT='$(FAULT)' exec bin/demo bin/cozystack-exporter

# All tests but those that start a cluster. Vetting is left to lint.
unit:
	test/setup.sh unit
	go test -count=1 -vet=off -p=4 $$(go list ./... | grep -v -e /test/e2e -e /test/bench)

# Most end-to-end tests wait for timers, so more of them run at once than there are cores.
test:
	test/setup.sh test
	CGO_ENABLED=1 go test -race -count=1 $(CONCURRENT)
	go test -count=1 -parallel=8 -timeout=40m ./...

soak:
	test/setup.sh lab
	go test -count=1 -v -timeout=3h ./test/e2e -run=TestRandomFaults -steps=$(or $(STEPS),300) -seed=$(or $(SEED),1)

fuzz:
	set -e; for package in ./ovn/internal/raft ./internal/files ./internal/check ./internal/kube ./storage; do \
		go test $$package -run='^$$' -fuzz=Fuzz -fuzzminimizetime=1s -fuzztime=$(or $(FUZZTIME),2m); \
	done

bench:
	test/setup.sh bench
	go test -p=1 ./ovn ./storage ./workloads ./test/bench -run='^$$' -bench='$(or $(BENCH),.)' -benchtime=1x -timeout=1h

# The linter's cached results name files by absolute path, so two checkouts must not share them.
lint:
	test/setup.sh lint
	go vet ./...
	GOLANGCI_LINT_CACHE='$(CURDIR)/.tools/lint-cache' golangci-lint run

generate:
	test/setup.sh helm
	go run ./dashboards dashboards
	go run ./alerts alerts
	go test ./alerts ./collector ./deploy -run=IsCurrent -update

# Debian's buildah would apply --platform to the builder image too.
image:
	$(IMAGE_TOOL) build $(if $(filter docker,$(IMAGE_TOOL)),--platform=linux/$(ARCH)) \
		--build-arg=BUILDER_IMAGE=$(BUILDER_IMAGE) --build-arg=TARGETARCH=$(ARCH) \
		--build-arg=VERSION=$(VERSION) --build-arg=REVISION=$(REVISION) $(IMAGE_FLAGS) --tag=$(IMAGE) .

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=cozystack-exporter-$(VERSION)-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} go build -ldflags '$(LDFLAGS)' -o dist/$$name/cozystack-exporter .; \
		cp README.md dist/$$name; tar -C dist -czf dist/$$name.tar.gz $$name; rm -r dist/$$name; \
	done
	cd dist && sha256sum *.tar.gz >SHA256SUMS
