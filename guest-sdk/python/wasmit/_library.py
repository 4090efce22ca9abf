"""Logic that the host provides: CEL and quantities."""

from typing import Annotated, Any

from wit_world.imports import library

from ._json import dumps, loads
from ._live import flush_all
from ._path import call

Cel = Annotated[str, {"format": "cel"}]
"""A setting that holds a CEL expression. The host checks and parses it when the policy loads."""

Quantity = str | int | float
"""A Kubernetes quantity such as `250m` or `1Gi`."""


def evaluate(expression: Cel, /, **variables: Any) -> Any:
    """Evaluates a `Cel` setting over `object`, `oldObject`, `request` and `namespaceObject`."""
    flush_all()
    return loads(call(library.evaluate, expression, dumps(variables)))


def quantity_value(quantity: Quantity) -> float | None:
    """The nearest float, or None if it is not a quantity."""
    return library.quantity_value(str(quantity))


def compare_quantities(left: Quantity, right: Quantity) -> int | None:
    """-1, 0 or 1, exactly, or None if either is not a quantity."""
    return library.compare_quantities(str(left), str(right))
