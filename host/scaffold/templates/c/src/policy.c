#include "wasmit.h"

static wasmit_path user_of(wasmit_container container) {
  return WASMIT_AT(container.path, "securityContext", "runAsUser");
}

static wasmit_verdict mutate(void) {
  wasmit_json user = wasmit_get(WASMIT_AT(wasmit_settings(), "user"));
  wasmit_container_list containers = wasmit_containers(wasmit_object());
  for (size_t i = 0; i < containers.count; i++)
    WASMIT_TRY(wasmit_set_if_unset(user_of(containers.items[i]), user));
  return wasmit_allow();
}

static wasmit_verdict validate(void) {
  wasmit_container_list containers = wasmit_containers(wasmit_object());
  for (size_t i = 0; i < containers.count; i++) {
    wasmit_container container = containers.items[i];
    int64_t user;
    if (wasmit_integer(user_of(container), &user) && user == 0) {
      wasmit_verdict denial = wasmit_deny("container %s must not run as root", container.name);
      return wasmit_blame(denial, user_of(container));
    }
  }
  return wasmit_allow();
}

static const char schema[] = WASMIT_JSON({
  "type": "object",
  "properties": {
    "user": {"type": "integer", "minimum": 1, "description": "The ID where a container names none."}
  },
  "required": ["user"],
  "additionalProperties": false
});

const wasmit_definition wasmit_policy = {
    .name = "policy-name",
    .summary = "Gives every container a user ID, and refuses root",
    .rules = WASMIT_NEW_PODS "," WASMIT_DEBUG_CONTAINERS,
    .settings_schema = schema,
    .mutate = mutate,
    .validate = validate,
};
