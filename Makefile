# make demo and make test install what they need: see scripts/install-packages.
export CGO_ENABLED := 0

GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

.PHONY: build demo test lint bench bench-quick knowledge

build:
	go build -o bin/passtune ./cmd/passtune

demo: build
	@bin/passtune doctor >/dev/null 2>&1 || scripts/install-packages run >/dev/null
	cd examples/calc && ../../bin/passtune tune

test: export CUDA_HOME ?= $(HOME)/.cache/passtune/cuda
test:
	versions=$$(scripts/install-packages test) && PASSTUNE_TEST_LLVM="$${PASSTUNE_TEST_LLVM:-$$versions}" go test -timeout 14m ./...

lint:
	go vet ./...
	go run $(GOLANGCI_LINT) run ./...

# ARGS goes to the benchmark, as in: make bench ARGS='-only jsmn -suites size'
bench: build
	@scripts/install-packages bench >/dev/null
	go run ./bench $(ARGS)

bench-quick:
	@$(MAKE) --no-print-directory bench ARGS='-quick $(ARGS)'

# ARGS names the parts to learn again, as in: make knowledge ARGS=policy-tnvac
knowledge: build
	@scripts/install-packages knowledge >/dev/null
	scripts/learn-shipped $(ARGS)
	@$(MAKE) --no-print-directory build
