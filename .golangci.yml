version: "2"
run:
  build-tags: [erps]
linters:
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    depguard:
      # Imports point down the table in docs/architecture.md.
      rules:
        only-browser-drives-chromium:
          files: ["$all", "!**/browser/*.go"]
          deny:
            - pkg: github.com/mxschmitt/playwright-go
            - pkg: github.com/chromedp
        only-mcpserver-speaks-mcp:
          files: ["$all", "!**/internal/mcpserver/*.go", "!$test"]
          deny:
            - pkg: github.com/mark3labs/mcp-go
        interfaces-use-the-gate:
          files: ["**/cmd/**", "**/internal/mcpserver/**", "**/internal/batch/**"]
          deny:
            - pkg: github.com/erpclerk/erpclerk/actions
            - pkg: github.com/erpclerk/erpclerk/browser
            - pkg: github.com/erpclerk/erpclerk/internal/store
        below-the-gate:
          files: ["**/flows/**", "**/actions/**", "**/browser/**", "**/internal/{store,config,secret,sheet,value,fault}/**"]
          deny:
            - pkg: github.com/erpclerk/erpclerk/internal/service
            - pkg: github.com/erpclerk/erpclerk/internal/store
        below-flows:
          files: ["**/actions/**", "**/browser/**", "**/internal/{store,config,secret,sheet,value,fault}/**"]
          deny:
            - pkg: github.com/erpclerk/erpclerk/flows
            - pkg: github.com/erpclerk/erpclerk/actions$
        no-browser:
          files: ["**/internal/{store,config,secret,sheet,value,fault}/**"]
          deny:
            - pkg: github.com/erpclerk/erpclerk/browser
        fixtures-are-independent:
          files: ["**/fixtures/**"]
          deny:
            - pkg: github.com/erpclerk/erpclerk
  exclusions:
    paths: [node_modules]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/erpclerk/erpclerk]
