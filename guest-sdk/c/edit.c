// Editing the object under review.

#include "internal.h"

// Returns the error of a binding, which takes a place for it as its last argument.
#define EDIT(name, ...)                                                                            \
  policy_string_t error;                                                                           \
  return wasmit_policy_edit_##name(__VA_ARGS__, &error) ? NULL : wasmit_take(error)

wasmit_error wasmit_set(wasmit_path at, wasmit_json value) { EDIT(set, &at, LEND(value)); }

wasmit_error wasmit_set_if_unset(wasmit_path at, wasmit_json value) {
  EDIT(set_if_unset, &at, LEND(value));
}

wasmit_error wasmit_remove(wasmit_path at) { EDIT(remove, &at); }

wasmit_error wasmit_insert(wasmit_path list, uint32_t index, wasmit_json value) {
  EDIT(insert, &list, index, LEND(value));
}

wasmit_error wasmit_append(wasmit_path list, wasmit_json value) {
  EDIT(append, &list, LEND(value));
}

wasmit_error wasmit_merge(wasmit_path at, wasmit_json value) { EDIT(merge, &at, LEND(value)); }

wasmit_error wasmit_merge_if_unset(wasmit_path at, wasmit_json value) {
  EDIT(merge_if_unset, &at, LEND(value));
}

wasmit_error wasmit_json_patch(wasmit_path at, wasmit_json operations) {
  EDIT(json_patch, &at, LEND(operations));
}

wasmit_error wasmit_apply_difference(wasmit_path at, wasmit_json before, wasmit_json after) {
  EDIT(apply_difference, &at, LEND(before), LEND(after));
}
