// Pointing at values that the host holds.

#include <string.h>

#include "internal.h"

typedef wasmit_policy_types_step_t step;

static wasmit_path root(uint8_t origin) { return (wasmit_path){.origin.tag = origin}; }

wasmit_path wasmit_object(void) { return root(WASMIT_POLICY_TYPES_ORIGIN_OBJECT); }
wasmit_path wasmit_old_object(void) { return root(WASMIT_POLICY_TYPES_ORIGIN_OLD_OBJECT); }
wasmit_path wasmit_request(void) { return root(WASMIT_POLICY_TYPES_ORIGIN_REQUEST); }
wasmit_path wasmit_namespace(void) { return root(WASMIT_POLICY_TYPES_ORIGIN_NAMESPACE_OBJECT); }
wasmit_path wasmit_settings(void) { return root(WASMIT_POLICY_TYPES_ORIGIN_SETTINGS); }

wasmit_path wasmit_place(uint32_t place) {
  return (wasmit_path){.origin = {WASMIT_POLICY_TYPES_ORIGIN_PLACE, {place}}};
}

static wasmit_path then(wasmit_path path, step next) {
  step *steps = wasmit_allocate(path.steps.len + 1, sizeof(step));
  for (size_t index = 0; index < path.steps.len; index++)
    steps[index] = path.steps.ptr[index];
  steps[path.steps.len++] = next;
  path.steps.ptr = steps;
  return path;
}

// A path may outlive the buffer that a key was in.
static policy_string_t copy(const char *text) {
  policy_string_t own = wasmit_view(text);
  own.ptr = wasmit_own(strdup(text));
  return own;
}

wasmit_path wasmit_at(wasmit_path path, const char *const keys[], size_t count) {
  for (size_t index = 0; index < count; index++)
    path = then(path, (step){WASMIT_POLICY_TYPES_STEP_KEY, {.key = copy(keys[index])}});
  return path;
}

wasmit_path wasmit_index(wasmit_path list, uint32_t index) {
  return then(list, (step){WASMIT_POLICY_TYPES_STEP_INDEX, {.index = index}});
}

wasmit_path wasmit_item(wasmit_path list, wasmit_json fields) {
  return then(list, (step){WASMIT_POLICY_TYPES_STEP_ITEM, {.item = copy(fields)}});
}

wasmit_path wasmit_named(wasmit_path list, const char *name) {
  return wasmit_item(list, wasmit_format("{\"name\":%s}", wasmit_quote(name)));
}
