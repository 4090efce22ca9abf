//! Keeps WASI out of the built-in policies.
//!
//! Every import is linked anew for each run. These policies need none of WASI's, yet the standard
//! library's panic handler brings in some twenty through three functions of the C library. Defined
//! here, they are not linked from there, and a panic's message still reaches the policy's log.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{c_char, c_int, c_void};
use std::mem::ManuallyDrop;

thread_local! {
    // A destructor would bring in the C library's locks, and with them WASI's clocks.
    static LINE: RefCell<ManuallyDrop<Vec<u8>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn write(_descriptor: c_int, bytes: *const c_void, length: usize) -> isize {
    // SAFETY: the callers of `write` pass a buffer of that length.
    let bytes = unsafe { std::slice::from_raw_parts(bytes.cast::<u8>(), length) };
    LINE.with_borrow_mut(|line| {
        for &byte in bytes {
            match byte {
                b'\n' => wasmit_sdk::log(&String::from_utf8_lossy(&std::mem::take(&mut **line))),
                _ => line.push(byte),
            }
        }
    });
    length as isize
}

#[unsafe(no_mangle)]
extern "C" fn getenv(_name: *const c_char) -> *const c_char {
    std::ptr::null()
}
