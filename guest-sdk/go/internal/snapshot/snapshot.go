// Package snapshot mends what does not carry over from start-up, which `wasmit build` runs once,
// to the runs that begin from its memory.
package snapshot

import _ "unsafe" // for go:linkname

// Resume drops the WASI handles of start-up, and seeds math/rand and new maps for this review.
func Resume() {
	resetAdapterState()
	// Should a Go release move this field, randinit crashes, and `wasmit build` says so.
	globalRand.isSeeded = false
	randinit()
	mrandinit(&mainThread)
}

//go:wasmimport wasi_snapshot_preview1 reset_adapter_state
func resetAdapterState()

//go:linkname globalRand runtime.globalRand
var globalRand struct {
	_        [8 + 32 + 304]byte // lock, seed and state
	isSeeded bool
}

//go:linkname mainThread runtime.m0
var mainThread byte

//go:linkname randinit runtime.randinit
func randinit()

//go:linkname mrandinit runtime.mrandinit
func mrandinit(thread *byte)
