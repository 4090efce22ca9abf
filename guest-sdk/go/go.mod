module wasmit.dev/sdk

go 1.26
