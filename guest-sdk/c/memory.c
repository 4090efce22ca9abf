// The memory that the SDK hands out, and the text that it makes in it.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

static struct {
  void **blocks;
  size_t count, capacity;
} owned;

static _Noreturn void crash(const char *message) {
  fputs(message, stderr);
  abort();
}

static void *resize(void *block, size_t size) {
  void *moved = realloc(block, size);
  if (!moved)
    crash("ran out of memory");
  return moved;
}

void *wasmit_own(void *block) {
  if (owned.count == owned.capacity) {
    owned.capacity = owned.capacity ? 2 * owned.capacity : 32;
    owned.blocks = (void **)resize((void *)owned.blocks, owned.capacity * sizeof(void *));
  }
  return owned.blocks[owned.count++] = block;
}

void *wasmit_allocate(size_t count, size_t size) { return wasmit_own(calloc(count, size)); }

size_t wasmit_mark(void) { return owned.count; }

void wasmit_release(size_t mark) {
  while (owned.count > mark)
    free(owned.blocks[--owned.count]);
}

const char *wasmit_take(policy_string_t text) {
  // An empty string has no block.
  if (text.len == 0)
    return "";
  if (memchr(text.ptr, 0, text.len))
    crash("read a string with a NUL in it");
  char *ended = wasmit_own(resize(text.ptr, text.len + 1));
  ended[text.len] = 0;
  return ended;
}

policy_string_t wasmit_view(const char *text) {
  if (!text)
    crash("passed NULL for text");
  return (policy_string_t){(uint8_t *)text, strlen(text)};
}

const char *wasmit_vformat(const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *text = wasmit_allocate(size, 1);
  vsnprintf(text, size, format, arguments);
  return text;
}

const char *wasmit_format(const char *format, ...) {
  FORMATTED(text, format);
  return text;
}

wasmit_json wasmit_quote(const char *text) {
  if (!text)
    return "null";
  enum { LONGEST_ESCAPE = 6 };
  char *quoted = wasmit_allocate(strlen(text) + 1, LONGEST_ESCAPE), *end = quoted;
  *end++ = '"';
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    if (*at < ' ' || *at == '"' || *at == '\\')
      end += snprintf(end, LONGEST_ESCAPE + 1, "\\u%04x", *at);
    else
      *end++ = (char)*at;
  }
  *end = '"';
  return quoted;
}
