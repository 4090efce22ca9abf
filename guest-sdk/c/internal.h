// What the SDK's own files share.

#ifndef WASMIT_INTERNAL_H
#define WASMIT_INTERNAL_H

#include <stdarg.h>

#include "wasmit.h"

// Takes over a block from `malloc`, to free it in `wasmit_release`.
void *wasmit_own(void *block);
void *wasmit_allocate(size_t count, size_t size);
const char *wasmit_vformat(const char *format, va_list arguments);

// Takes over a string from the host, as a C string.
const char *wasmit_take(policy_string_t text);
policy_string_t wasmit_view(const char *text);
// A C string as an argument for the bindings.
#define LEND(text) ((policy_string_t[]){wasmit_view(text)})

// Declares `name` as the text of the calling function's format and arguments.
#define FORMATTED(name, format)                                                                    \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  const char *const name = wasmit_vformat(format, arguments);                                      \
  va_end(arguments)

wasmit_path wasmit_place(uint32_t place);

#endif
