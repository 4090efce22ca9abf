// Package runtime provides the memory that values cross the component's boundary in.
//
// While the host asks for memory, the guest may not call the host, and Go's collector does: it
// reads the clock. So the host gets scratch space from outside the heap, which the next call reuses.
// Whoever calls a binding has to copy the strings and lists that it returns.
package runtime

import (
	"runtime"
	"unsafe"
)

const pageSize = 64 << 10

var scratch struct {
	start      unsafe.Pointer
	used, size uintptr
}

// The WASI adapter took what there is so far, and keeps it.
func init() {
	grow(pageSize)
}

// Allocate gives the bindings room for the arguments of a call, and so marks the start of one.
func Allocate(pinner *runtime.Pinner, size, _ uintptr) unsafe.Pointer {
	scratch.used = 0
	words := &make([]uint64, size/8+1)[0]
	pinner.Pin(words)
	return unsafe.Pointer(words)
}

// Unpin is called by the bindings to release an export's arguments, which are never pinned here.
func Unpin() {}

// The host reallocates only to change a string's encoding, and both sides use UTF-8.
//
//go:wasmexport cabi_realloc
func realloc(_ unsafe.Pointer, _, align, size uintptr) unsafe.Pointer {
	offset := (scratch.used + align - 1) &^ (align - 1)
	if offset+size > scratch.size {
		grow(max(size, 2*scratch.size))
		offset = 0
	}
	scratch.used = offset + size
	return unsafe.Add(scratch.start, offset)
}

func grow(size uintptr) {
	scratch.start, scratch.used, scratch.size = sbrk(size), 0, size
}

//go:linkname sbrk runtime.sbrk
func sbrk(size uintptr) unsafe.Pointer
