version: 2
project_name: erpclerk
before:
  hooks:
    - sh -c 'mkdir -p bin/completion && for shell in bash zsh fish; do go run ./cmd/erpclerk completion $shell >bin/completion/erpclerk.$shell; done'
builds:
  - main: ./cmd/erpclerk
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{.Version}}"]
archives:
  - format_overrides: [{goos: windows, formats: [zip]}]
    files: [README*.md, LICENSE, CHANGELOG.md, docs, examples, schemas/*.json, {src: bin/completion/*, dst: completion}]
nfpms:
  - formats: [deb]
    description: A data-entry clerk for web ERPs that have no API
    maintainer: The erpclerk authors
    license: MIT
    dependencies: [ca-certificates]
    recommends: [chromium-headless-shell, chromium-sandbox, fontconfig, fonts-dejavu-core, fonts-wqy-microhei]
    contents:
      - {src: deploy/erpclerk.service, dst: /usr/lib/systemd/system/erpclerk.service}
      - {src: bin/completion/erpclerk.bash, dst: /usr/share/bash-completion/completions/erpclerk}
      - {src: bin/completion/erpclerk.zsh, dst: /usr/share/zsh/vendor-completions/_erpclerk}
      - {src: bin/completion/erpclerk.fish, dst: /usr/share/fish/vendor_completions.d/erpclerk.fish}
      - {src: docs, dst: /usr/share/doc/erpclerk/docs}
      - {src: examples, dst: /usr/share/doc/erpclerk/examples, type: tree}
      - {src: LICENSE, dst: /usr/share/doc/erpclerk/copyright}
      - {dst: /etc/erpclerk/sites, type: dir}
    scripts: {postinstall: deploy/postinstall}
changelog:
  disable: true
