# Each target installs or fetches what it lacks. See .ci/need.
KITS := fixtures/kits/node_modules fixtures/client/node_modules
TYPESCRIPT := actions/inpage internal/console/web
LINT := .tools/golangci-lint
LINT_VERSION := v2.15.0

.PHONY: build demo test e2e soak bench fuzz lint generate release

build:
	CGO_ENABLED=0 go build -o bin/erpclerk ./cmd/erpclerk

demo: build
	.ci/need browser
	bin/erpclerk demo

# -count=1: e2e builds the binary by itself, so the test cache does not notice a change to the product.
test: $(KITS)
	.ci/need browser compiler postgres
	go test -count=1 -race -parallel 4 -timeout 15m ./...

# The tests against SQL-Ledger, Tryton and other real servers. Their scripts need root.
e2e:
	.ci/need browser compiler erps servers
	go test -count=1 -race -tags erps -parallel 3 -timeout 30m -run 'SQLLedger|Tryton|TwentyOrders|Sweep|MariaDB|SingleSignOn|Nginx' -v ./e2e

soak:
	.ci/need browser compiler erps
	CHAOS_ORDERS=1000 SOAK_CALLS=10000 go test -count=1 -tags erps -parallel 1 -timeout 120m -run 'TwentyOrders|RandomFaults|KilledTwice|WorkersUnderFaults|Soak' -v ./e2e

bench: fixtures/peers/node_modules
	.ci/need browser compiler erps
	go test -tags erps -timeout 30m -run NONE -bench . -benchtime 1x ./e2e ./internal/batch

fuzz:
	for package in flows internal/value internal/probe; do \
	  for name in $$(go test -list Fuzz ./$$package | grep ^Fuzz); do go test -run NONE -fuzz "^$$name$$" -fuzztime 30s ./$$package || exit; done; \
	done

lint: $(LINT) $(TYPESCRIPT:%=%/node_modules)
	$(LINT) run
	GOOS=windows go vet ./browser
	for folder in $(TYPESCRIPT); do npm --prefix $$folder run check || exit; done
	go generate ./...
	git diff --exit-code --stat -- '*.js'

generate:
	go generate ./...
	UPDATE_GOLDEN=1 go test -count=1 ./e2e -run ToolList
	UPDATE_GOLDEN=1 go test -count=1 ./cmd/erpclerk

# Archives and packages in dist. It needs GoReleaser 2.11 or later.
release:
	goreleaser release --snapshot --clean

%/node_modules: %/package-lock.json
	.ci/need node
	npm --prefix $* ci --ignore-scripts --no-audit --no-fund
	touch $@

$(LINT):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
