"""From the type of a policy's settings to their JSON Schema, and to a reader for them."""

from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from ._json import camel_case

_SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number", NoneType: "null"}


def _same(value: Any) -> Any:
    return value


class Shape(NamedTuple):
    schema: dict[str, Any]
    read: Callable[[Any], Any] = _same
    """Makes the type's value from JSON that has passed the schema."""


def shape_of(hint: Any) -> Shape:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if hint is Any:
        return Shape({})
    if origin is Annotated:
        return _annotated(shape_of(arguments[0]), arguments[1:])
    if origin is Literal:
        return Shape({"enum": list(arguments)})
    if origin in (Union, UnionType):
        return _union(arguments)
    if origin in _SCALARS:
        return Shape({"type": _SCALARS[origin]})
    if origin is list:
        item = shape_of(arguments[0] if arguments else Any)
        return Shape(
            {"type": "array", "items": item.schema}, lambda items: list(map(item.read, items))
        )
    if origin is dict:
        part = shape_of(arguments[1] if arguments else Any)
        schema = {"type": "object", "additionalProperties": part.schema}
        return Shape(schema, lambda parts: {key: part.read(parts[key]) for key in parts})
    if is_dataclass(hint):
        return _dataclass(hint)
    raise TypeError(f"a setting cannot be of type {hint}")


def _annotated(inner: Shape, notes: tuple[Any, ...]) -> Shape:
    """A string describes the setting, and a dict adds keywords to its schema."""
    schema = dict(inner.schema)
    for note in notes:
        schema |= {"description": note} if isinstance(note, str) else note
    return Shape(schema, inner.read)


def _union(hints: tuple[Any, ...]) -> Shape:
    shapes = [shape_of(hint) for hint in hints]
    schema = {"anyOf": [shape.schema for shape in shapes]}
    match [shape.read for shape in shapes if shape.read is not _same]:
        case []:
            return Shape(schema)
        case [read]:
            return Shape(
                schema, lambda value: read(value) if isinstance(value, dict | list) else value
            )
    raise TypeError(f"a union in a setting can hold one list, dict or dataclass: {hints}")


def _dataclass(kind: Any) -> Shape:
    hints = get_type_hints(kind, include_extras=True)
    properties, required, readers = {}, [], {}
    for field in fields(kind):
        if not field.init:
            continue
        key, shape = camel_case(field.name), shape_of(hints[field.name])
        properties[key], readers[key] = shape.schema, (field.name, shape.read)
        if field.default is not MISSING:
            properties[key]["default"] = field.default
        elif field.default_factory is MISSING:
            required.append(key)

    def read(given: dict[str, Any]) -> Any:
        return kind(
            **{name: read(given[key]) for key, (name, read) in readers.items() if key in given}
        )

    schema = {"type": "object", "properties": properties, "required": required}
    return Shape(schema | {"additionalProperties": False}, read)
