"""Pointing at values that the host holds, to read and edit them one call at a time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from componentize_py_types import Err
from wit_world.imports import edit, read, types

from ._json import dumps, loads

Step = str | int | Mapping[str, Any]
"""A map key, a list position, or the first list item with these fields."""


class HostError(Exception):
    """An edit, a lookup or an expression that the host refused. Nothing has changed."""


class Path(types.Path):
    """A location in a review. Nothing needs to be there: an edit creates missing parents."""

    def at(self, *steps: Step) -> "Path":
        """Steps down. Keys are never escaped."""
        return Path(self.origin, self.steps + [_host_step(step) for step in steps])

    def get(self, default: Any = None) -> Any:
        """A plain copy of the value, or `default` if nothing is there. Costs its size."""
        text = read.get(self)
        return default if text is None else loads(text)

    def peek(self) -> read.Node:
        """The scalar here, or the kind of collection. Costs the same at any size."""
        return read.peek(self)

    def keys(self) -> list[str]:
        """The keys of the map here, in order. Empty if there is no map."""
        return read.keys(self)

    def set(self, value: Any) -> None:
        """Replaces whatever is here."""
        call(edit.set, self, dumps(value))

    def set_if_unset(self, value: Any) -> None:
        """Sets a default, which yields to the request, to any `set` and to higher defaults."""
        call(edit.set_if_unset, self, dumps(value))

    def remove(self) -> None:
        """Removes this key or list item, if it is there."""
        call(edit.remove, self)

    def insert(self, index: int, value: Any) -> None:
        """Inserts into the list here. It always adds, so check first to stay idempotent."""
        call(edit.insert, self, _position(index), dumps(value))

    def append(self, value: Any) -> None:
        """Adds to the end of the list here. It always adds, so check first to stay idempotent."""
        call(edit.append, self, dumps(value))

    def merge(self, value: Any) -> None:
        """Merges maps by key and lists by Kubernetes' keys, never dropping or reordering."""
        call(edit.merge, self, dumps(value))

    def merge_if_unset(self, value: Any) -> None:
        """As `merge`, with each value a default."""
        call(edit.merge_if_unset, self, dumps(value))

    def json_patch(self, operations: Sequence[Mapping[str, Any]]) -> None:
        """Applies a strict RFC 6902 patch whose pointers start here, all of it or none."""
        call(edit.json_patch, self, dumps(operations))

    def apply_difference(self, before: Any, after: Any) -> None:
        """Makes the edits that turn `before` into `after`. A field that is in neither stays."""
        call(edit.apply_difference, self, dumps(before), dumps(after))


def place(number: int) -> Path:
    return Path(types.Origin_Place(number), [])


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Err as error:
        raise HostError(error.value) from None


def _host_step(step: Step) -> types.Step:
    if isinstance(step, str):
        return types.Step_Key(step)
    if isinstance(step, int):
        return types.Step_Index(_position(step))
    return types.Step_Item(dumps(step))


def _position(index: int) -> int:
    if not 0 <= index < 1 << 32:
        raise IndexError(f"{index} is not a position in a list")
    return index
