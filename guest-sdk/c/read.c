// Reading the documents of a review, and other objects of the cluster.

#include <errno.h>
#include <stdlib.h>

#include "internal.h"

// An empty list has no block.
#define FREE_LIST(list) free((list).len ? (list).ptr : NULL)

wasmit_json wasmit_get(wasmit_path at) {
  policy_string_t json;
  return wasmit_policy_read_get(&at, &json) ? wasmit_take(json) : NULL;
}

wasmit_node wasmit_peek(wasmit_path at) {
  wasmit_policy_read_node_t found;
  wasmit_policy_read_peek(&at, &found);
  wasmit_node node = {.kind = found.tag};
  if (node.kind == WASMIT_BOOLEAN)
    node.boolean = found.val.boolean;
  else if (node.kind == WASMIT_NUMBER || node.kind == WASMIT_TEXT)
    node.text = wasmit_take(found.val.text);
  else if (node.kind == WASMIT_LIST)
    node.length = found.val.items;
  return node;
}

bool wasmit_is_set(wasmit_path at) { return wasmit_peek(at).kind > WASMIT_NULL; }

const char *wasmit_text(wasmit_path at) {
  wasmit_node node = wasmit_peek(at);
  return node.kind == WASMIT_TEXT ? node.text : NULL;
}

bool wasmit_integer(wasmit_path at, int64_t *value) {
  wasmit_node node = wasmit_peek(at);
  if (node.kind != WASMIT_NUMBER)
    return false;
  char *end;
  errno = 0;
  *value = strtoll(node.text, &end, 10);
  return !errno && !*end;
}

wasmit_strings wasmit_keys(wasmit_path at) {
  policy_list_string_t found;
  wasmit_policy_read_keys(&at, &found);
  wasmit_strings keys = {(const char **)wasmit_allocate(found.len, sizeof(char *)), found.len};
  for (size_t index = 0; index < found.len; index++)
    keys.items[index] = wasmit_take(found.ptr[index]);
  FREE_LIST(found);
  return keys;
}

static bool locate(bool find(wasmit_policy_read_origin_t *, uint32_t *), wasmit_path of,
                   wasmit_path *found) {
  uint32_t place;
  if (!find(&of.origin, &place))
    return false;
  *found = wasmit_place(place);
  return true;
}

bool wasmit_pod_template(wasmit_path of, wasmit_path *found) {
  return locate(wasmit_policy_read_pod_template, of, found);
}

bool wasmit_pod_spec(wasmit_path of, wasmit_path *found) {
  return locate(wasmit_policy_read_pod_spec, of, found);
}

wasmit_container_list wasmit_containers(wasmit_path of) {
  wasmit_policy_read_list_container_t found;
  wasmit_policy_read_containers(&of.origin, &found);
  wasmit_container_list all = {wasmit_allocate(found.len, sizeof(wasmit_container)), found.len};
  for (size_t index = 0; index < found.len; index++) {
    wasmit_policy_read_container_t one = found.ptr[index];
    all.items[index] =
        (wasmit_container){wasmit_place(one.place), wasmit_take(one.name), one.container_type};
  }
  FREE_LIST(found);
  return all;
}

static wasmit_path_list paths_to(const uint32_t *places, size_t count) {
  wasmit_path_list paths = {wasmit_allocate(count, sizeof(wasmit_path)), count};
  for (size_t index = 0; index < count; index++)
    paths.items[index] = wasmit_place(places[index]);
  return paths;
}

wasmit_error wasmit_find(const char *group, const char *resource, const char *in_namespace,
                         const char *name, wasmit_path_list *found) {
  policy_string_t error, *scope = in_namespace ? LEND(in_namespace) : NULL;
  policy_option_u32_t place;
  if (!wasmit_policy_cluster_find(LEND(group), LEND(resource), scope, LEND(name), &place, &error))
    return wasmit_take(error);
  *found = paths_to(&place.val, place.is_some);
  return NULL;
}

wasmit_error wasmit_find_all(const char *group, const char *resource, const char *in_namespace,
                             wasmit_path_list *found) {
  policy_string_t error, *scope = in_namespace ? LEND(in_namespace) : NULL;
  policy_list_u32_t places;
  if (!wasmit_policy_cluster_find_all(LEND(group), LEND(resource), scope, &places, &error))
    return wasmit_take(error);
  *found = paths_to(places.ptr, places.len);
  FREE_LIST(places);
  return NULL;
}
