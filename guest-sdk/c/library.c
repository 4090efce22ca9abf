// Logic that the host provides, and telling people things.

#include "internal.h"

static const char *take_optional(policy_option_string_t text) {
  return text.is_some ? wasmit_take(text.val) : NULL;
}

bool wasmit_parse_image(const char *reference, wasmit_image *image) {
  wasmit_policy_library_image_t found;
  if (!wasmit_policy_library_parse_image(LEND(reference), &found))
    return false;
  *image = (wasmit_image){wasmit_take(found.registry), wasmit_take(found.repository),
                          take_optional(found.tag), take_optional(found.digest)};
  return true;
}

bool wasmit_quantity_value(const char *quantity, double *value) {
  return wasmit_policy_library_quantity_value(LEND(quantity), value);
}

bool wasmit_compare_quantities(const char *left, const char *right, int8_t *order) {
  return wasmit_policy_library_compare_quantities(LEND(left), LEND(right), order);
}

wasmit_error wasmit_evaluate(const char *expression, wasmit_json variables, wasmit_json *value) {
  policy_string_t result, error;
  if (!wasmit_policy_library_evaluate(LEND(expression), LEND(variables), &result, &error))
    return wasmit_take(error);
  *value = wasmit_take(result);
  return NULL;
}

void wasmit_warn(const char *format, ...) {
  FORMATTED(message, format);
  wasmit_policy_report_warn(LEND(message));
}

void wasmit_log(const char *format, ...) {
  FORMATTED(message, format);
  wasmit_policy_report_log(LEND(message));
}
