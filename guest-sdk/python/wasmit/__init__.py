"""Write wasmit admission policies in Python."""

from wit_world.imports.library import Image, parse_image
from wit_world.imports.read import ContainerType
from wit_world.imports.report import log, warn

from . import cluster
from ._exports import export
from ._library import Cel, Quantity, compare_quantities, evaluate, quantity_value
from ._object import containers, namespace, obj, old_obj, pod_spec, pod_template, request
from ._path import HostError, Path
from ._policy import Deny, Policy
from ._rule import DEBUG_CONTAINERS, NEW_PODS, PODS_AND_WORKLOADS, Rule
from ._view import List, Map

__all__ = [
    "DEBUG_CONTAINERS",
    "NEW_PODS",
    "PODS_AND_WORKLOADS",
    "Cel",
    "ContainerType",
    "Deny",
    "HostError",
    "Image",
    "List",
    "Map",
    "Path",
    "Policy",
    "Quantity",
    "Rule",
    "cluster",
    "compare_quantities",
    "containers",
    "evaluate",
    "export",
    "log",
    "namespace",
    "obj",
    "old_obj",
    "parse_image",
    "pod_spec",
    "pod_template",
    "quantity_value",
    "request",
    "warn",
]
