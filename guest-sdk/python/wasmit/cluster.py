"""Other objects of the cluster, as far as the policy's `spec.reads` grants them.

`api_group` is empty for the core group, `resource` is a plural such as `configmaps`, and
`namespace` is None for cluster-scoped objects. A read that was not granted raises `HostError`.
"""

from wit_world.imports import cluster

from ._object import optional_view
from ._path import call, place
from ._view import Map


def find(api_group: str, resource: str, namespace: str | None, name: str) -> Map | None:
    """One object, or None if there is no such object."""
    return optional_view(call(cluster.find, api_group, resource, namespace, name))


def find_all(api_group: str, resource: str, namespace: str | None = None) -> list[Map]:
    """All such objects, by namespace and name. With no `namespace`, those of every granted one."""
    return [Map(place(found)) for found in call(cluster.find_all, api_group, resource, namespace)]
