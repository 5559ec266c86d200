module github.com/volley-hpc/volley

go 1.26.0

require (
	github.com/google/pprof v0.0.0-20261207092506-5fc685c84086
	github.com/spf13/cobra v1.10.2
	golang.org/x/arch v0.34.0
	golang.org/x/sys v0.50.0
	golang.org/x/tools v0.53.0
)

require (
	github.com/ebitengine/purego v0.11.3 // indirect
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/spf13/pflag v1.0.9 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
)

tool github.com/volley-hpc/volley/cmd/volley
