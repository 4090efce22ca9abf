// Write wasmit admission policies in C.
//
// A policy defines `wasmit_policy`. The host holds the object under review, and a `wasmit_path`
// reads and edits it in place. Values cross as JSON text, and all text is UTF-8.
//
// Never free what these functions return. It lasts until the run ends, or `wasmit_release`.
// A function that returns a `wasmit_error` gives NULL for success, and otherwise changed nothing.

#ifndef WASMIT_H
#define WASMIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bindings/policy.h"

// A location in one of the documents of a review. Nothing needs to be there.
typedef wasmit_policy_types_path_t wasmit_path;
typedef const char *wasmit_json;
typedef const char *wasmit_error;

#define WASMIT_CHECKED __attribute__((warn_unused_result))
#define WASMIT_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

// ---- The policy

// A policy's answer. A run that denies or fails leaves no edit.
typedef struct {
  enum { WASMIT_FAILED, WASMIT_DENIED, WASMIT_ALLOWED } outcome;
  const char *message;
  const wasmit_path *fields;
  size_t field_count;
} wasmit_verdict;

typedef struct {
  // For people.
  const char *name, *summary;
  // What it matches by default: webhook rules, with commas between them.
  wasmit_json rules;
  // Gives them instead, where the settings make a difference.
  wasmit_json (*rules_for)(wasmit_json settings);
  // Without one, it takes no settings.
  wasmit_json settings_schema;
  // Refuses settings that pass the schema, when the policy loads. There is no review to read.
  wasmit_error (*check)(wasmit_json settings);
  // Edits the object. It may run again on its own output, and must then change nothing.
  wasmit_verdict (*mutate)(void);
  // Judges the object as it will be stored.
  wasmit_verdict (*validate)(void);
} wasmit_definition;

extern const wasmit_definition wasmit_policy;

wasmit_verdict wasmit_allow(void);
// Says what is wrong and how to mend it. The host adds the policy's name.
wasmit_verdict wasmit_deny(const char *format, ...) WASMIT_PRINTF(1);
// Adds a field at fault to a denial.
wasmit_verdict wasmit_blame(wasmit_verdict denial, wasmit_path field);
// A failure, which the policy's `failurePolicy` settles.
wasmit_verdict wasmit_fail(const char *format, ...) WASMIT_PRINTF(1);

// Returns a failure from the calling function if the call gives an error.
#define WASMIT_TRY(call)                                                                           \
  do {                                                                                             \
    wasmit_error wasmit_tried = (call);                                                            \
    if (wasmit_tried)                                                                              \
      return wasmit_fail("%s at %s:%d", wasmit_tried, __FILE__, __LINE__);                         \
  } while (0)

// JSON text with no backslashes before its quotes: WASMIT_JSON({"name": "app"}).
#define WASMIT_JSON(...) #__VA_ARGS__

// clang-format off
// Matches some resources. The core group is "": WASMIT_RULE("apps", "v1", ("deployments"), ("CREATE")).
#define WASMIT_RULE(group, version, resources, operations) \
  "{\"apiGroups\":[" #group "],\"apiVersions\":[" #version "]," \
  "\"resources\":[" WASMIT_JSON resources "],\"operations\":[" WASMIT_JSON operations "]}"
// Pods as they are created: the one time that most of their spec can change.
#define WASMIT_NEW_PODS WASMIT_RULE("", "v1", ("pods"), ("CREATE"))
// Ephemeral containers as `kubectl debug` adds them.
#define WASMIT_DEBUG_CONTAINERS WASMIT_RULE("", "v1", ("pods/ephemeralcontainers"), ("UPDATE"))
// Pods and the workloads that make them, created or updated, and debug containers.
#define WASMIT_PODS_AND_WORKLOADS \
  WASMIT_RULE("", "v1", ("pods", "podtemplates", "replicationcontrollers"), ("CREATE", "UPDATE")) "," \
  WASMIT_DEBUG_CONTAINERS "," \
  WASMIT_RULE("apps", "v1", ("daemonsets", "deployments", "replicasets", "statefulsets"), ("CREATE", "UPDATE")) "," \
  WASMIT_RULE("batch", "v1", ("cronjobs", "jobs"), ("CREATE", "UPDATE"))
// clang-format on

// ---- Paths. Building one asks nothing of the host.

// The object under review, with every edit so far. Unset on DELETE.
wasmit_path wasmit_object(void);
// The stored object. Set on UPDATE and DELETE.
wasmit_path wasmit_old_object(void);
// The AdmissionRequest without its objects: `operation`, `namespace`, `userInfo` and so on.
wasmit_path wasmit_request(void);
// The request's Namespace. Reading it fails the run if the host was not given it.
wasmit_path wasmit_namespace(void);
wasmit_path wasmit_settings(void);

// Steps down through map keys, which are never escaped: WASMIT_AT(pod, "metadata", "name").
#define WASMIT_AT(path, ...)                                                                       \
  wasmit_at(path, (const char *[]){__VA_ARGS__},                                                   \
            sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))
wasmit_path wasmit_at(wasmit_path path, const char *const keys[], size_t count);
wasmit_path wasmit_index(wasmit_path list, uint32_t index);
// Steps to the first list item that has all the fields of a map. An edit creates it.
wasmit_path wasmit_item(wasmit_path list, wasmit_json fields);
wasmit_path wasmit_named(wasmit_path list, const char *name);

// ---- Reading. A key or string with a NUL in it fails the run: a C string would hide its end.

typedef enum {
  WASMIT_MISSING,
  WASMIT_NULL,
  WASMIT_BOOLEAN,
  WASMIT_NUMBER,
  WASMIT_TEXT,
  WASMIT_LIST,
  WASMIT_MAP,
} wasmit_kind;

typedef struct {
  wasmit_kind kind;
  bool boolean;
  // A string itself, or a number's digits.
  const char *text;
  // Of a list.
  uint32_t length;
} wasmit_node;

typedef struct {
  const char **items;
  size_t count;
} wasmit_strings;

typedef enum { WASMIT_INIT, WASMIT_REGULAR, WASMIT_EPHEMERAL } wasmit_container_type;

typedef struct {
  // It follows the container when its index shifts.
  wasmit_path path;
  const char *name;
  wasmit_container_type type;
} wasmit_container;

typedef struct {
  wasmit_container *items;
  size_t count;
} wasmit_container_list;

// A copy of the value, or NULL if nothing is there. Costs its size.
wasmit_json wasmit_get(wasmit_path at);
// The scalar here, or the kind of collection. Costs the same at any size.
wasmit_node wasmit_peek(wasmit_path at);
// Whether there is a value other than `null`.
bool wasmit_is_set(wasmit_path at);
// The string here, or NULL.
const char *wasmit_text(wasmit_path at);
// Whether there is a whole number here.
bool wasmit_integer(wasmit_path at, int64_t *value);
// The keys of the map here, in order.
wasmit_strings wasmit_keys(wasmit_path at);

// `of` is `wasmit_object()` or `wasmit_old_object()`, of any workload. A Pod is its own template.
bool wasmit_pod_template(wasmit_path of, wasmit_path *found);
bool wasmit_pod_spec(wasmit_path of, wasmit_path *found);
// Init, then regular, then ephemeral. This reads only which containers there are.
wasmit_container_list wasmit_containers(wasmit_path of);

// ---- Editing. Only `mutate` may. Missing parents are created.

WASMIT_CHECKED wasmit_error wasmit_set(wasmit_path at, wasmit_json value);
// Sets a default, which yields to the request, to any policy's set and to higher defaults.
WASMIT_CHECKED wasmit_error wasmit_set_if_unset(wasmit_path at, wasmit_json value);
WASMIT_CHECKED wasmit_error wasmit_remove(wasmit_path at);
// These two always add, so check first to stay idempotent.
WASMIT_CHECKED wasmit_error wasmit_insert(wasmit_path list, uint32_t index, wasmit_json value);
WASMIT_CHECKED wasmit_error wasmit_append(wasmit_path list, wasmit_json value);
// Merges maps by key and lists by Kubernetes' keys, never dropping or reordering what is there.
WASMIT_CHECKED wasmit_error wasmit_merge(wasmit_path at, wasmit_json value);
WASMIT_CHECKED wasmit_error wasmit_merge_if_unset(wasmit_path at, wasmit_json value);
// Applies a strict RFC 6902 patch whose pointers start at the path, all of it or none.
WASMIT_CHECKED wasmit_error wasmit_json_patch(wasmit_path at, wasmit_json operations);
// Makes the edits that turn `before` into `after`. A field that is in neither stays.
WASMIT_CHECKED wasmit_error wasmit_apply_difference(wasmit_path at, wasmit_json before,
                                                    wasmit_json after);

// ---- Other objects of the cluster, as far as the policy's `spec.reads` grants them.

typedef struct {
  wasmit_path *items;
  size_t count;
} wasmit_path_list;

// `group` is "" for the core group, and `in_namespace` NULL for cluster-scoped objects. It finds
// one object or none.
WASMIT_CHECKED wasmit_error wasmit_find(const char *group, const char *resource,
                                        const char *in_namespace, const char *name,
                                        wasmit_path_list *found);
// With no `in_namespace`, those of every granted one.
WASMIT_CHECKED wasmit_error wasmit_find_all(const char *group, const char *resource,
                                            const char *in_namespace, wasmit_path_list *found);

// ---- Logic that the host provides. A `bool` says whether the text could be read.

typedef struct {
  const char *registry, *repository;
  // NULL if the reference has none.
  const char *tag, *digest;
} wasmit_image;

// As container runtimes do: `nginx` is `docker.io/library/nginx`.
bool wasmit_parse_image(const char *reference, wasmit_image *image);
bool wasmit_quantity_value(const char *quantity, double *value);
// -1, 0 or 1, exactly.
bool wasmit_compare_quantities(const char *left, const char *right, int8_t *order);
// Evaluates a setting whose schema says `"format": "cel"`. `variables` is a map.
WASMIT_CHECKED wasmit_error wasmit_evaluate(const char *expression, wasmit_json variables,
                                            wasmit_json *value);

// Adds a warning that the client sees, whatever the verdict.
void wasmit_warn(const char *format, ...) WASMIT_PRINTF(1);
// Adds a line to the policy's log, as printing does.
void wasmit_log(const char *format, ...) WASMIT_PRINTF(1);

// ---- Text and memory

const char *wasmit_format(const char *format, ...) WASMIT_PRINTF(1);
// A string as JSON, and NULL as `null`. Text from an object has to pass through this.
wasmit_json wasmit_quote(const char *text);

// `wasmit_release` frees all that was returned since the mark, paths too. Only long loops need it.
size_t wasmit_mark(void);
void wasmit_release(size_t mark);

#endif
