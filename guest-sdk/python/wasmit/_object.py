"""The documents of a review, and the pod inside a workload."""

from collections.abc import Collection

from wit_world.imports import read, types

from ._path import Path, place
from ._view import Map

obj = Map(Path(types.Origin_Object(), []))
"""The object under review, with every edit so far. Empty on DELETE."""

old_obj = Map(Path(types.Origin_OldObject(), []))
"""The stored object on UPDATE and DELETE. Otherwise empty."""

request = Map(Path(types.Origin_Request(), []))
"""The AdmissionRequest without its objects: `operation`, `namespace`, `userInfo` and so on."""

namespace = Map(Path(types.Origin_NamespaceObject(), []))
"""The request's Namespace. Reading it fails the run if the host was not given it."""


def pod_template(of: Map = obj) -> Map | None:
    """The pod template (`metadata` and `spec`) of any workload. A Pod is its own template."""
    return optional_view(read.pod_template(of.at().origin))


def pod_spec(of: Map = obj) -> Map | None:
    """The `spec` of the pod template."""
    return optional_view(read.pod_spec(of.at().origin))


def containers(of: Map = obj, types: Collection[read.ContainerType] | None = None) -> list[Map]:
    """Every container of the pod, or those of some types: init, then regular, then ephemeral.

    This reads only which containers there are.
    """
    found = read.containers(of.at().origin)
    return [Map(place(one.place)) for one in found if types is None or one.container_type in types]


def optional_view(number: int | None) -> Map | None:
    return None if number is None else Map(place(number))
