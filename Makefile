# make demo and make test install what they need: see scripts/install-packages.
export CGO_ENABLED := 0

GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
TIMEOUT := 14m
FUZZTIME := 1m

.PHONY: build demo test test-release fuzz lint dist bench bench-quick knowledge

build:
	go build -o bin/passtune ./cmd/passtune

demo: build
	@bin/passtune doctor >/dev/null 2>&1 || scripts/install-packages run >/dev/null
	cd examples/calc && ../../bin/passtune tune

test: export CUDA_HOME ?= $(HOME)/.cache/passtune/cuda
test:
	versions=$$(scripts/install-packages test) && PASSTUNE_TEST_LLVM="$${PASSTUNE_TEST_LLVM:-$$versions}" go test -timeout $(TIMEOUT) ./...

# The tests with all that CI has no time for.
test-release:
	PASSTUNE_TEST_RELEASE=1 $(MAKE) --no-print-directory test TIMEOUT=2h

fuzz:
	@grep -ro --include=fuzz_test.go 'Fuzz[A-Z][A-Za-z]*' internal | while IFS=: read -r file name; do \
	  go test "./$${file%/*}" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) || exit; done

dist:
	GOFLAGS=-trimpath scripts/package dist amd64 arm64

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
