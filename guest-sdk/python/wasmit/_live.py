"""What stands behind a view: which value of the host it means, as edits move and replace values."""

from typing import Any, ClassVar

from wit_world.imports import edit, read

from ._json import dumps, loads
from ._path import Path, Step, call

Key = str | int
MISSING: Any = object()

_assigned: dict[int, "Live"] = {}
"""The dicts and lists that were assigned, whose later changes the host has yet to hear of."""


def flush_all() -> None:
    for view in list(_assigned.values()):
        view._flush_own()


class Live:
    """A map or list that the policy has read or assigned."""

    _kinds: ClassVar[dict[type, type["Live"]]] = {}
    """The subclasses that stand for a dict and for a list."""
    _plain: ClassVar[type]
    _source: tuple[Any, str] | None = None
    """What the policy assigned here and may still change, and its text as the host has it."""
    _detached: Any = None
    """Once replaced or removed it lives on as a copy, as an ordinary value would."""
    _was_read = False

    def __init_subclass__(cls, plain: type) -> None:
        super().__init_subclass__()
        cls._plain = plain
        Live._kinds[plain] = cls

    def __init__(self, base: "Live | Path", key: Key = "") -> None:
        self._base = base
        self._key = key
        self._children: dict[Key, Live] = {}

    def at(self, *steps: Step) -> Path:
        """The path to here or below, for setting defaults, merging and naming a field."""
        if self._detached is not None:
            raise ValueError("this value is no longer a part of the object")
        if _assigned:
            self._flush_below()
        return self._path().at(*steps)

    def copy(self) -> Any:
        """A plain, deep copy."""
        return (
            self.at().get(self._plain()) if self._detached is None else loads(dumps(self._detached))
        )

    __json__ = __copy__ = copy

    def __deepcopy__(self, _: object) -> Any:
        return self.copy()

    def __eq__(self, other: object) -> bool:
        return bool(self.copy() == other)

    def __repr__(self) -> str:
        return repr(self.copy())

    def _path(self) -> Path:
        return self._base if isinstance(self._base, Path) else self._base._path().at(self._key)

    def _read(self, key: Key) -> Any:
        child = self._children.get(key)
        if child is not None:
            child._flush_own()
        match node := self._path().at(key).peek():
            case read.Node_Text() | read.Node_Boolean():
                return node.value
            case read.Node_Number():
                return loads(node.value)
            case read.Node_Missing():
                return MISSING
            case read.Node_Null():
                return None
        kind = self._kinds[dict if isinstance(node, read.Node_Map) else list]
        if child is None or type(child) is not kind:
            child = self._children[key] = kind(self, key)
        child._was_read = True
        return child

    def _write(self, key: Key, value: Any) -> None:
        if self._children.get(key, MISSING) is not value:
            text = dumps(value)
            self._replace(key, edit.set, text)
            self._follow(key, value, text)

    def _replace(self, key: Key, change: Any, *arguments: str) -> None:
        old = self._children.get(key)
        copy = old.copy() if old is not None and old._was_read else None
        call(change, self._path().at(key), *arguments)
        if old is not None:
            self._children.pop(key)._detach(copy)

    def _follow(self, key: Key, value: Any, text: str) -> None:
        if text[0] in "[{":
            child = self._children[key] = self._kinds[dict if text[0] == "{" else list](self, key)
            child._source = (value, text)
            _assigned[id(child)] = child

    def _detach(self, copy: Any) -> None:
        self._detached = self._plain() if copy is None else copy
        self._source = None
        _assigned.pop(id(self), None)
        parts = dict(enumerate(copy)) if isinstance(copy, list) else dict(self._detached)
        for key, child in self._children.items():
            child._detach(parts.get(key))
            if key in parts:
                self._detached[key] = child

    def _flush_below(self) -> None:
        self._flush_own()
        for child in self._children.values():
            child._flush_below()

    def _flush_own(self) -> None:
        if self._source is None:
            return
        # A view inside the value may lead back here.
        (value, sent), self._source = self._source, None
        text = dumps(value)
        if text != sent:
            call(edit.apply_difference, self._path(), sent, text)
        self._source = (value, text)
