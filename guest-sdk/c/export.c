// Verdicts, and the component's exports. The bindings free what an export returns, so it is copied.

#include <stdio.h>
#include <stdlib.h>

#include "internal.h"

wasmit_verdict wasmit_allow(void) { return (wasmit_verdict){.outcome = WASMIT_ALLOWED}; }

wasmit_verdict wasmit_deny(const char *format, ...) {
  FORMATTED(message, format);
  return (wasmit_verdict){.outcome = WASMIT_DENIED, .message = message};
}

wasmit_verdict wasmit_fail(const char *format, ...) {
  FORMATTED(message, format);
  return (wasmit_verdict){.outcome = WASMIT_FAILED, .message = message};
}

wasmit_verdict wasmit_blame(wasmit_verdict denial, wasmit_path field) {
  wasmit_path *fields = wasmit_allocate(denial.field_count + 1, sizeof(wasmit_path));
  for (size_t index = 0; index < denial.field_count; index++)
    fields[index] = denial.fields[index];
  fields[denial.field_count++] = field;
  denial.fields = fields;
  return denial;
}

static const char *or_empty(const char *text) { return text ? text : ""; }

bool exports_policy_describe(policy_json_t *given, policy_json_t *description,
                             policy_string_t *error) {
  const wasmit_definition *policy = &wasmit_policy;
  wasmit_json settings = given ? wasmit_take(*given) : NULL;
  wasmit_error refusal = settings && policy->check ? policy->check(settings) : NULL;
  if (refusal) {
    policy_string_dup(error, refusal);
    return false;
  }
  wasmit_json rules = settings && policy->rules_for ? policy->rules_for(settings) : policy->rules;
  const char *phases = wasmit_format("%s%s%s", policy->mutate ? "\"mutate\"" : "",
                                     policy->mutate && policy->validate ? "," : "",
                                     policy->validate ? "\"validate\"" : "");
  policy_string_dup(
      description,
      wasmit_format(
          "{\"name\":%s,\"summary\":%s,\"phases\":[%s],\"rules\":[%s],\"settingsSchema\":%s}",
          wasmit_quote(or_empty(policy->name)), wasmit_quote(or_empty(policy->summary)), phases,
          or_empty(rules), policy->settings_schema ? policy->settings_schema : "null"));
  return true;
}

static wasmit_path duplicate(wasmit_path path) {
  wasmit_policy_types_step_t *steps = calloc(path.steps.len, sizeof *steps);
  for (size_t index = 0; index < path.steps.len; index++) {
    wasmit_policy_types_step_t step = steps[index] = path.steps.ptr[index];
    if (step.tag != WASMIT_POLICY_TYPES_STEP_INDEX)
      policy_string_dup_n(&steps[index].val.key, (const char *)step.val.key.ptr, step.val.key.len);
  }
  path.steps.ptr = steps;
  return path;
}

static bool answer(wasmit_verdict given, policy_verdict_t *verdict, policy_string_t *error) {
  fflush(stdout);
  if (given.outcome == WASMIT_FAILED) {
    policy_string_dup(error, or_empty(given.message));
    return false;
  }
  verdict->tag = WASMIT_POLICY_TYPES_VERDICT_ALLOW;
  if (given.outcome == WASMIT_DENIED) {
    verdict->tag = WASMIT_POLICY_TYPES_VERDICT_DENY;
    wasmit_policy_types_denial_t *denial = &verdict->val.deny;
    policy_string_dup(&denial->message, or_empty(given.message));
    denial->fields.len = given.field_count;
    denial->fields.ptr = calloc(given.field_count, sizeof(wasmit_path));
    for (size_t index = 0; index < given.field_count; index++)
      denial->fields.ptr[index] = duplicate(given.fields[index]);
  }
  return true;
}

bool exports_policy_mutate(policy_verdict_t *verdict, policy_string_t *error) {
  return answer(wasmit_policy.mutate(), verdict, error);
}

bool exports_policy_validate(policy_verdict_t *verdict, policy_string_t *error) {
  return answer(wasmit_policy.validate(), verdict, error);
}

// The bindings ask for this to pull in the WIT's types, which `wasmit build` adds after linking.
void __component_type_object_force_link_policy(void) {} // NOLINT(bugprone-reserved-identifier)
