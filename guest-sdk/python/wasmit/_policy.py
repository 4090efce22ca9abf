"""What a policy author defines."""

from collections.abc import Sequence
from typing import ClassVar

from ._path import Path
from ._rule import Rule


class Deny:
    """Return this to refuse the request: what is wrong and how to mend it, and the fields at fault."""

    def __init__(self, message: str, *fields: Path) -> None:
        self.message = str(message)
        self.fields = list(fields)


class Policy:
    """A policy is a dataclass of its settings that overrides `mutate`, `validate` or both.

    Every run starts in a fresh instance. An exception is a failure, as opposed to a denial.
    """

    NAME: ClassVar[str] = ""
    """The module's name, for people."""

    RULES: ClassVar[Sequence[Rule]] = ()
    """What it matches by default. If empty, a policy's manifest has to say."""

    def rules(self) -> Sequence[Rule]:
        """What it matches by default with these settings, where they make a difference."""
        return self.RULES

    def check(self) -> None:
        """Raises `ValueError` to refuse settings that pass the schema, when the policy loads."""

    def mutate(self) -> Deny | None:
        """Edits the object. It may run again on its own output, and must then change nothing."""
        raise NotImplementedError

    def validate(self) -> Deny | None:
        """Judges the object as it will be stored."""
        raise NotImplementedError
