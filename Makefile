# Each target installs or fetches what it lacks. See .ci/need.
NODE_FOLDERS := fixtures/kits fixtures/client
LINT := .tools/golangci-lint
LINT_VERSION := v2.15.0

.PHONY: build demo test e2e soak bench lint generate

build:
	go build -o bin/erpclerk ./cmd/erpclerk

demo: build
	.ci/need browser
	bin/erpclerk demo

# -count=1: e2e builds the binary by itself, so the test cache does not notice a change to the product.
test: $(NODE_FOLDERS:%=%/node_modules)
	.ci/need browser compiler
	go test -count=1 -race -timeout 10m ./...

# The tests against SQL-Ledger and Tryton. Their scripts need root.
e2e:
	.ci/need browser compiler erps
	go test -count=1 -race -tags erps -parallel 3 -timeout 30m -run 'SQLLedger|Tryton|TwentyOrders|Sweep' -v ./e2e

soak:
	.ci/need browser compiler
	CHAOS_ORDERS=1000 go test -count=1 -timeout 90m -run 'RandomFaults|KilledTwice' -v ./e2e

bench:
	.ci/need browser compiler
	go test -run NONE -bench . ./e2e ./internal/batch

lint: $(LINT) actions/inpage/node_modules
	$(LINT) run
	npm --prefix actions/inpage run check
	go generate ./...
	git diff --exit-code --stat -- actions/inpage/dist

generate:
	go generate ./...

%/node_modules: %/package-lock.json
	.ci/need node
	npm --prefix $* ci --ignore-scripts --no-audit --no-fund
	touch $@

$(LINT):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
