"""Errors that a user can fix. They are shown as a message, never as a traceback."""

from dataclasses import dataclass, field
from pathlib import Path


class InputError(Exception):
    """An invalid input or setting. The message names its location, the cause and the fix."""


@dataclass(frozen=True, slots=True)
class Location:
    path: Path
    # Within the file, such as "row 3". Empty for the whole file.
    position: str = ""

    def __str__(self) -> str:
        return f"{self.path}, {self.position}" if self.position else str(self.path)


@dataclass(frozen=True, slots=True)
class Diagnostic:
    message: str
    # None if `message` is that of an `InputError`, which includes its location.
    location: Location | None = None

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


@dataclass
class Diagnostics:
    """Collects errors and warnings, so that one pass over the inputs reports all of them."""

    errors: list[Diagnostic] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)

    def add_error(self, location: Location | Path | str, message: str) -> None:
        self.errors.append(Diagnostic(message, _to_location(location)))

    def add_warning(self, location: Location | Path | str, message: str) -> None:
        self.warnings.append(Diagnostic(message, _to_location(location)))

    def raise_errors(self) -> None:
        if self.errors:
            raise InputError(truncate_messages(list(map(str, self.errors))))


def _to_location(location: Location | Path | str) -> Location:
    return location if isinstance(location, Location) else Location(Path(location))


def truncate_messages(messages: list[str], max_count: int = 20) -> str:
    """Return the first `max_count` of `messages`, one per line, and the command that lists the others."""
    omitted_count = len(messages) - max_count
    footer = [f"... and {omitted_count} more: `spacy project run check` lists all."] if omitted_count > 0 else []
    return "\n".join(messages[:max_count] + footer)
