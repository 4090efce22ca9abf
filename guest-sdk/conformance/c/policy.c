// The conformance policy in C.

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "wasmit.h"

#define DATA(...) WASMIT_AT(wasmit_object(), "data", __VA_ARGS__)
#define FOUND(...) WASMIT_AT(wasmit_object(), "found", __VA_ARGS__)
#define SETTING(key) WASMIT_AT(wasmit_settings(), key)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static volatile unsigned runs;

static wasmit_path top(const char *key) { return WASMIT_AT(wasmit_object(), key); }
static wasmit_json boolean(bool value) { return value ? "true" : "false"; }
static wasmit_json text_at(wasmit_path at) { return wasmit_quote(wasmit_text(at)); }
static wasmit_path owner(const char *key) {
  return WASMIT_AT(wasmit_index(SETTING("owners"), 0), key);
}

static wasmit_json integer_at(wasmit_path at, int64_t plus) {
  int64_t value;
  return wasmit_integer(at, &value) ? wasmit_format("%" PRId64, value + plus) : "null";
}

static bool is_for(const char *user) {
  return !strcmp(wasmit_text(WASMIT_AT(wasmit_request(), "userInfo", "username")), user);
}

static wasmit_verdict on_read(void) {
  const char *names[] = {"missing", "null", "boolean", "number", "text", "items", "map"};
  const char *keys[] = {"text", "boolean", "number", "nothing", "list", "map", "absent"};
  for (size_t i = 0; i < COUNT(keys); i++)
    WASMIT_TRY(wasmit_append(FOUND("kinds"), wasmit_quote(names[wasmit_peek(DATA(keys[i])).kind])));
  wasmit_strings inner = wasmit_keys(DATA("map"));
  for (size_t i = 0; i < inner.count; i++)
    WASMIT_TRY(wasmit_append(FOUND("keys"), wasmit_quote(inner.items[i])));
  WASMIT_TRY(wasmit_set(FOUND("text"), text_at(DATA("text"))));
  WASMIT_TRY(wasmit_set(FOUND("boolean"), boolean(wasmit_peek(DATA("boolean")).boolean)));
  WASMIT_TRY(wasmit_set(FOUND("number"), integer_at(DATA("number"), 0)));
  WASMIT_TRY(wasmit_set(FOUND("length"), wasmit_format("%u", wasmit_peek(DATA("list")).length)));
  WASMIT_TRY(wasmit_set(FOUND("copy"), wasmit_get(DATA("map"))));
  WASMIT_TRY(wasmit_set(FOUND("byIndex"), text_at(wasmit_index(DATA("list"), 2))));
  wasmit_path second = wasmit_named(DATA("named"), "second");
  WASMIT_TRY(wasmit_set(FOUND("byFields"), wasmit_get(WASMIT_AT(second, "value"))));
  return wasmit_allow();
}

static wasmit_verdict on_request(void) {
  wasmit_path old = wasmit_old_object(),
              labels = WASMIT_AT(wasmit_namespace(), "metadata", "labels");
  WASMIT_TRY(wasmit_set(FOUND("operation"), text_at(WASMIT_AT(wasmit_request(), "operation"))));
  WASMIT_TRY(wasmit_set(FOUND("old"), text_at(WASMIT_AT(old, "data", "text"))));
  WASMIT_TRY(wasmit_set(FOUND("oldContainer"), wasmit_quote(wasmit_containers(old).items[0].name)));
  WASMIT_TRY(wasmit_set(FOUND("team"), text_at(WASMIT_AT(labels, "team"))));
  return wasmit_allow();
}

static wasmit_verdict on_workload(void) {
  wasmit_path pod, spec;
  if (!wasmit_pod_template(wasmit_object(), &pod) || !wasmit_pod_spec(wasmit_object(), &spec))
    return wasmit_fail("no pod");
  WASMIT_TRY(wasmit_set(WASMIT_AT(pod, "metadata", "labels", "seen"), WASMIT_JSON("yes")));
  WASMIT_TRY(wasmit_set(WASMIT_AT(spec, "hostname"), WASMIT_JSON("host")));
  wasmit_container_list all = wasmit_containers(wasmit_object());
  for (wasmit_container *one = all.items; one < all.items + all.count; one++) {
    const char *folder =
        wasmit_format("/%s/%s", one->type == WASMIT_INIT ? "init" : "regular", one->name);
    WASMIT_TRY(wasmit_set_if_unset(WASMIT_AT(one->path, "workingDir"), wasmit_quote(folder)));
  }
  return wasmit_allow();
}

static wasmit_verdict on_edit(void) {
  WASMIT_TRY(wasmit_set(DATA("text"), WASMIT_JSON("b")));
  WASMIT_TRY(wasmit_remove(DATA("boolean")));
  WASMIT_TRY(wasmit_set_if_unset(DATA("number"), "0"));
  WASMIT_TRY(wasmit_set_if_unset(DATA("nothing"), WASMIT_JSON("default")));
  WASMIT_TRY(wasmit_insert(DATA("list"), 0, WASMIT_JSON("zero")));
  WASMIT_TRY(wasmit_append(DATA("list"), WASMIT_JSON("four")));
  WASMIT_TRY(wasmit_merge(DATA("map"), WASMIT_JSON({"a": {"merged": true}})));
  WASMIT_TRY(wasmit_merge_if_unset(DATA("map"), WASMIT_JSON({"b": 2, "default": 2})));
  WASMIT_TRY(wasmit_set(WASMIT_AT(wasmit_index(DATA("named"), 0), "value"), "10"));
  WASMIT_TRY(wasmit_set(WASMIT_AT(wasmit_named(DATA("named"), "third"), "value"), "3"));
  WASMIT_TRY(wasmit_set(DATA("new", "deep"), "{}"));
  WASMIT_TRY(wasmit_json_patch(DATA("new"),
                               WASMIT_JSON([{"op": "add", "path": "/deep/patched", "value": true}])));
  return wasmit_allow();
}

static wasmit_verdict on_library(void) {
  wasmit_image image;
  double value;
  int8_t order;
  if (!wasmit_parse_image("nginx:1.27", &image) || !wasmit_quantity_value("250m", &value))
    return wasmit_fail("not recognised");
  WASMIT_TRY(wasmit_set(FOUND("image"),
                        wasmit_format("[%s,%s,%s]", wasmit_quote(image.registry),
                                      wasmit_quote(image.repository), wasmit_quote(image.tag))));
  WASMIT_TRY(wasmit_set(FOUND("value"), wasmit_format("%g", value)));
  const char *quantities[] = {"999m", "1000m", "1Ki"};
  for (size_t i = 0; i < COUNT(quantities); i++)
    if (wasmit_compare_quantities(quantities[i], "1", &order))
      WASMIT_TRY(wasmit_append(FOUND("order"), wasmit_format("%d", order)));
  WASMIT_TRY(wasmit_append(FOUND("recognised"), boolean(wasmit_parse_image("?", &image))));
  WASMIT_TRY(wasmit_append(FOUND("recognised"), boolean(wasmit_quantity_value("?", &value))));
  WASMIT_TRY(
      wasmit_append(FOUND("recognised"), boolean(wasmit_compare_quantities("?", "1", &order))));
  wasmit_json result;
  WASMIT_TRY(
      wasmit_evaluate(wasmit_text(SETTING("expression")), WASMIT_JSON({"factor": 2}), &result));
  WASMIT_TRY(wasmit_set(FOUND("evaluated"), result));
  return wasmit_allow();
}

static wasmit_verdict on_cluster(void) {
  wasmit_path_list found;
  WASMIT_TRY(wasmit_find("", "configmaps", "default", "first", &found));
  WASMIT_TRY(wasmit_set(FOUND("colour"), text_at(WASMIT_AT(found.items[0], "data", "colour"))));
  WASMIT_TRY(wasmit_find("", "configmaps", "default", "third", &found));
  WASMIT_TRY(wasmit_set(FOUND("absent"), boolean(found.count == 0)));
  WASMIT_TRY(wasmit_find_all("", "configmaps", NULL, &found));
  for (size_t i = 0; i < found.count; i++)
    WASMIT_TRY(wasmit_append(FOUND("all"), text_at(WASMIT_AT(found.items[i], "metadata", "name"))));
  wasmit_warn("%s", wasmit_find_all("", "secrets", NULL, &found));
  return wasmit_allow();
}

static wasmit_verdict on_garbage(void) {
  wasmit_json first = wasmit_get(wasmit_object());
  unsigned copies = 0;
  for (int round = 0; round < 100; round++) {
    size_t mark = wasmit_mark();
    copies += !strcmp(wasmit_get(wasmit_object()), first);
    wasmit_release(mark);
  }
  WASMIT_TRY(wasmit_set(FOUND("copies"), wasmit_format("%u", copies)));
  WASMIT_TRY(wasmit_set(FOUND("first"), text_at(top("kind"))));
  return wasmit_allow();
}

static wasmit_verdict on_values(void) {
  if (is_for("keys")) {
    wasmit_strings keys = wasmit_keys(top("data"));
    for (size_t i = 0; i < keys.count; i++)
      WASMIT_TRY(wasmit_set(FOUND(keys.items[i]), text_at(DATA(keys.items[i]))));
  } else if (is_for("text")) {
    WASMIT_TRY(
        wasmit_set(top("found"), wasmit_quote(wasmit_format("%s ✓🦀", wasmit_text(DATA("text"))))));
  } else if (is_for("integers")) {
    WASMIT_TRY(wasmit_set(FOUND("copy"), wasmit_get(top("data"))));
    WASMIT_TRY(wasmit_set(FOUND("sum"), integer_at(DATA("number"), 2)));
    WASMIT_TRY(wasmit_set(FOUND("setting"), integer_at(owner("id"), 0)));
  } else if (is_for("settings")) {
    wasmit_path retries = SETTING("retries");
    WASMIT_TRY(wasmit_set(FOUND("greeting"), text_at(SETTING("greeting"))));
    WASMIT_TRY(wasmit_set(FOUND("retries"), wasmit_is_set(retries) ? wasmit_get(retries) : "3"));
    WASMIT_TRY(wasmit_set(FOUND("team"), text_at(owner("teamName"))));
  } else if (is_for("sign")) {
    wasmit_json env =
        wasmit_format(WASMIT_JSON([{"name": %s, "value": "signed"}]), text_at(SETTING("greeting")));
    wasmit_container_list all = wasmit_containers(wasmit_object());
    for (size_t i = 0; i < all.count; i++)
      WASMIT_TRY(wasmit_merge(WASMIT_AT(all.items[i].path, "env"), env));
  } else if (is_for("difference")) {
    WASMIT_TRY(wasmit_apply_difference(top("data"), WASMIT_JSON({"number": 42}),
                                                                WASMIT_JSON({"number": 43})));
  } else if (is_for("random")) {
    uint64_t number;
    getentropy(&number, sizeof number);
    WASMIT_TRY(wasmit_set(top("found"), wasmit_format("\"%" PRIu64 "\"", number)));
  }
  return wasmit_allow();
}

static wasmit_verdict mutate(void) {
  const struct {
    const char *user;
    wasmit_verdict (*run)(void);
  } behaviours[] = {{"read", on_read},      {"request", on_request}, {"workload", on_workload},
                    {"edit", on_edit},      {"library", on_library}, {"cluster", on_cluster},
                    {"garbage", on_garbage}};
  for (size_t i = 0; i < COUNT(behaviours); i++)
    if (is_for(behaviours[i].user))
      return behaviours[i].run();
  if (is_for("deny"))
    return wasmit_deny("not today ✋");
  if (is_for("error"))
    return wasmit_fail("out of luck");
  if (is_for("refused"))
    wasmit_warn("%s", wasmit_set(WASMIT_AT(wasmit_request(), "name"), WASMIT_JSON("other")));
  if (is_for("fresh"))
    wasmit_warn("mutate is run %u", ++runs);
  if (is_for("print"))
    printf("printed %s", "✓");
  assert(!is_for("crash") && "boom");
  if (is_for("spin"))
    for (;;)
      runs++;
  return on_values();
}

static wasmit_verdict validate(void) {
  if (is_for("fresh"))
    wasmit_warn("validate is run %u", ++runs);
  if (!is_for("judge"))
    return wasmit_allow();
  wasmit_warn("look out ⚠");
  wasmit_path image = WASMIT_AT(wasmit_containers(wasmit_object()).items[0].path, "image");
  return wasmit_blame(wasmit_blame(wasmit_deny("no such image"), image), DATA("text"));
}

static wasmit_error check(wasmit_json settings) {
  return strstr(settings, "\"greeting\":\"\"") ? "the greeting is empty" : NULL;
}

static const char schema[] = WASMIT_JSON({
  "properties": {
    "greeting": {"type": "string", "description": "What to say."},
    "retries": {"type": "integer"},
    "owners": {"items": {"properties": {"teamName": {}, "id": {}}, "additionalProperties": false}},
    "expression": {"type": "string", "format": "cel"}
  },
  "required": ["greeting", "owners"],
  "additionalProperties": false
});

const wasmit_definition wasmit_policy = {
    .rules = WASMIT_PODS_AND_WORKLOADS,
    .settings_schema = schema,
    .check = check,
    .mutate = mutate,
    .validate = validate,
};
