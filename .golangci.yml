version: "2"

linters:
  enable:
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 35
    staticcheck:
      # Errors are shown to users as they are, and may end in a sentence of advice.
      checks: [all, -ST1005]
    revive:
      enable-default-rules: true
      rules:
        - name: error-strings
          disabled: true
    depguard:
      rules:
        pure:
          files:
            - "**/internal/{failure,features,hot,ir,knowledge,memo,metric,pragma,race,recipe,script,search,splice,stats,suggest}/*.go"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/passtune/passtune/internal/failure
            - github.com/passtune/passtune/internal/features
            - github.com/passtune/passtune/internal/hot
            - github.com/passtune/passtune/internal/ir
            - github.com/passtune/passtune/internal/knowledge
            - github.com/passtune/passtune/internal/memo
            - github.com/passtune/passtune/internal/metric
            - github.com/passtune/passtune/internal/recipe
            - github.com/passtune/passtune/internal/search
            - github.com/passtune/passtune/internal/stats
            - github.com/passtune/passtune/internal/suggest
          deny:
            - { pkg: github.com/passtune/passtune, desc: pure packages import only each other }
            - { pkg: os, desc: pure packages do no I/O }
            - { pkg: io/fs, desc: pure packages do no I/O }
            - { pkg: net, desc: pure packages do no I/O }
            - { pkg: syscall, desc: pure packages do no I/O }
            - { pkg: time, desc: pure packages know no clock }
        llvm-in-workers:
          files: [$all, "!**/internal/build/serve.go"]
          deny:
            - { pkg: github.com/passtune/passtune/internal/llvm$, desc: only a worker process may load libLLVM }
        through-eval:
          files: ["**/internal/{campaign,cli,compare,doctor,enumerate,environment,explain,learn,report,store,study}/*.go"]
          deny:
            - { pkg: github.com/passtune/passtune/internal/target, desc: linking goes through eval }
        processes:
          files: ["**/internal/**", "!**/internal/proc/*.go", "!**/internal/{passthrough,toolchain}/*.go", "!$test"]
          deny:
            - { pkg: os/exec, desc: package proc owns child processes }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
