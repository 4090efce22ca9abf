"""Joins a policy to the component's exports."""

import sys
from collections.abc import Callable
from dataclasses import is_dataclass
from traceback import walk_tb
from typing import Any, ClassVar, TypeVar

from componentize_py_types import Err
from wit_world.imports import types

from ._json import dumps, loads
from ._live import flush_all
from ._path import Path
from ._policy import Deny, Policy
from ._settings import shape_of

_PHASES = ("mutate", "validate")
_SETTINGS = Path(types.Origin_Settings(), [])
_ALLOW = types.Verdict_Allow()
_MAX_FRAMES = 3

P = TypeVar("P", bound=Policy)


def export(policy: type[P]) -> type[P]:
    """Makes a class this component's policy. Its docstring is the module's summary."""
    WitWorld.exported = _Exported(policy)
    return policy


class _Exported:
    def __init__(self, policy: type[Policy]) -> None:
        self.policy = policy
        self.make: Callable[[Any], Policy] = lambda _: policy()
        self.description: dict[str, Any] = {
            "name": policy.NAME,
            "summary": (policy.__doc__ or "").partition("\n")[0],
            "phases": [
                name for name in _PHASES if getattr(policy, name) is not getattr(Policy, name)
            ],
        }
        if is_dataclass(policy):
            self.description["settingsSchema"], self.make = shape_of(policy)
        self.folder = str(sys.modules["policy"].__file__).rpartition("/")[0] + "/"

    def run(self, phase: str) -> types.Verdict:
        try:
            answer = getattr(self.make(_SETTINGS.get()), phase)()
            if isinstance(answer, Deny):
                return types.Verdict_Deny(types.Denial(answer.message, list(answer.fields)))
            # `return False` must not pass for an approval.
            if answer is not None:
                raise TypeError(f"{phase} has to return Deny(…) or None, not {answer!r}")
            flush_all()
        except BaseException as error:  # noqa: BLE001  (any other way out is a bare trap)
            raise Err(self.explain(error)) from None
        return _ALLOW

    def explain(self, error: BaseException) -> str:
        frames = ((frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__))
        places = [
            f"src/{file.removeprefix(self.folder)}:{line}"
            for file, line in frames
            if file.startswith(self.folder)
        ]
        where = ", from ".join(reversed(places[-_MAX_FRAMES:]))
        return f"{type(error).__name__}: {error}" + (where and f" at {where}")


class WitWorld:
    """The exports, under the name that componentize-py looks for."""

    exported: ClassVar[_Exported]

    def describe(self, settings: str | None) -> str:
        exported = self.exported
        try:
            rules = exported.policy.RULES
            if settings is not None:
                policy = exported.make(loads(settings))
                policy.check()
                rules = policy.rules()
            return dumps(exported.description | {"rules": rules})
        except ValueError as refusal:
            raise Err(str(refusal)) from None
        except BaseException as error:  # noqa: BLE001  (any other way out is a bare trap)
            raise Err(exported.explain(error)) from None

    def mutate(self) -> types.Verdict:
        return self.exported.run("mutate")

    def validate(self) -> types.Verdict:
        return self.exported.run("validate")
