module github.com/weftsimd/weft

go 1.26.0

require (
	github.com/google/go-cmp v0.7.0
	github.com/rogpeppe/go-internal v1.16.0
	golang.org/x/arch v0.33.0
	golang.org/x/perf v0.0.0-20260908200009-22c9c6c9d4da
	golang.org/x/sys v0.50.0
	golang.org/x/tools v0.53.0
)

require github.com/aclements/go-moremath v0.0.0-20210112150236-f10218a38794 // indirect
