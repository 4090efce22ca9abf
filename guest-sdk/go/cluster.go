package wasmit

import (
	cluster "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_cluster"
	"wasmit.dev/sdk/internal/wit/types"
)

// Find looks up one object of the cluster, as far as the policy's spec.reads grants it. apiGroup is
// empty for the core group, resource is a plural such as configmaps, and namespace is empty for
// cluster-scoped objects.
func Find(apiGroup, resource, namespace, name string) (object Path, found bool, err error) {
	result := cluster.Find(apiGroup, resource, optional(namespace), name)
	object, found = optionalPlace(result.Ok())
	return object, found, refusal(result)
}

// FindAll lists all such objects, by namespace and name. With an empty namespace, it lists those
// of every granted one.
func FindAll(apiGroup, resource, namespace string) ([]Path, error) {
	result := cluster.FindAll(apiGroup, resource, optional(namespace))
	var objects []Path
	for _, number := range result.Ok() {
		objects = append(objects, place(number))
	}
	return objects, refusal(result)
}

func optional(text string) types.Option[string] {
	if text == "" {
		return types.None[string]()
	}
	return types.Some(text)
}
