"""Values to JSON text and back."""

import json
from dataclasses import fields, is_dataclass
from typing import Any


def camel_case(name: str) -> str:
    """A field's name in JSON: `run_as_user` is `runAsUser`, and `from_` is `from`."""
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


def _plain(value: Any) -> Any:
    if hasattr(value, "__json__"):
        return value.__json__()
    if is_dataclass(value):
        pairs = ((camel_case(field.name), getattr(value, field.name)) for field in fields(value))
        return {key: part for key, part in pairs if part is not None}
    raise TypeError(f"{type(value).__name__} is not a JSON value")


dumps = json.JSONEncoder(
    separators=(",", ":"), ensure_ascii=False, allow_nan=False, default=_plain
).encode
loads = json.JSONDecoder().decode
