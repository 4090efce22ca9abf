"""Views: values that the host holds, dressed as ordinary dicts and lists.

Each item is read when it is asked for, and each assignment is an edit.
"""

from collections.abc import Iterable, Iterator, MutableMapping, MutableSequence
from typing import Any, Self

from wit_world.imports import edit, read

from ._json import dumps
from ._live import MISSING, Live
from ._path import call


class Map(Live, MutableMapping[str, Any], plain=dict):
    """A map that the host holds."""

    def __getitem__(self, key: str) -> Any:
        value = self._read(key) if self._detached is None else self._detached[key]
        if value is MISSING:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        if self._detached is None:
            self._write(key, value)
        else:
            self._detached[key] = value

    def __delitem__(self, key: str) -> None:
        if self._detached is not None:
            del self._detached[key]
        elif key in self:
            self._replace(key, edit.remove)
        else:
            raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self.at().keys() if self._detached is None else self._detached)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __or__(self, other: Any) -> Any:
        return {**self, **other}

    def __ror__(self, other: Any) -> Any:
        return {**other, **self}

    def __ior__(self, other: Any) -> Self:
        self.update(other)
        return self

    def setdefault(self, key: str, default: Any = None, /) -> Any:
        """Sets a default as `Path.set_if_unset` does, and reads what is there then."""
        if self._detached is not None:
            return self._detached.setdefault(key, default)
        self.at(key).set_if_unset(default)
        value = self._read(key)
        if value is not MISSING:
            return value
        # The default lost to that of a policy which has yet to run.
        kind = self._kinds.get(type(default))
        return default if kind is None else kind(self, key)


class List(Live, MutableSequence[Any], plain=list):
    """A list that the host holds."""

    def __getitem__(self, index: Any) -> Any:
        if self._detached is not None:
            return self._detached[index]
        if isinstance(index, slice):
            return [self._read(position) for position in range(len(self))[index]]
        return self._read(self._position(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        if self._detached is not None:
            self._detached[index] = value
        elif isinstance(index, slice):
            items = list(self)
            items[index] = value
            self._become(items)
        else:
            self._write(self._position(index), value)

    def __delitem__(self, index: int | slice) -> None:
        if self._detached is not None:
            del self._detached[index]
            return
        chosen = range(len(self))[index] if isinstance(index, slice) else [self._position(index)]
        for position in sorted(chosen, reverse=True):
            self._replace(position, edit.remove)
            self._shift(position, -1)

    def __len__(self) -> int:
        if self._detached is not None:
            return len(self._detached)
        node = self._path().peek()
        return node.value if isinstance(node, read.Node_Items) else 0

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Any]) -> list[Any]:
        return [*other, *self]

    def insert(self, index: int, value: Any) -> None:
        if self._detached is not None:
            self._detached.insert(index, value)
            return
        position, text = slice(index, None).indices(len(self))[0], dumps(value)
        call(edit.insert, self._path(), position, text)
        self._shift(position, 1)
        self._follow(position, value, text)

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        self._become(sorted(self, key=key, reverse=reverse))

    def _become(self, items: list[Any]) -> None:
        del self[len(items) :]
        kept = len(self)
        for position in range(kept):
            self[position] = items[position]
        self.extend(items[kept:])

    def _position(self, index: int) -> int:
        length = len(self)
        if not -length <= index < length:
            raise IndexError("list index out of range")
        return index % length

    def _shift(self, start: int, by: int) -> None:
        for child in self._children.values():
            if int(child._key) >= start:
                child._key = int(child._key) + by
        self._children = {child._key: child for child in self._children.values()}
