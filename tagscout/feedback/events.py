"""The schema of a curator's feedback, which the report page downloads as a file or posts to the server."""

import codecs
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from tagscout.constants import MAX_NAME_LENGTH
from tagscout.errors import InputError
from tagscout.text.normalization import normalize_text

MAX_LISTED_ERRORS = 5


def _format_current_time() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _validate_name(text: str) -> str:
    if not (name := normalize_text(text)):
        raise ValueError("it is empty")
    return name


Text = Annotated[str, StringConstraints(max_length=MAX_NAME_LENGTH, pattern=r"^[^\x00]*$")]
Cell = Annotated[Text, AfterValidator(normalize_text)]
Name = Annotated[Text, AfterValidator(_validate_name)]


class FeedbackEvent(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
    columns: ClassVar[tuple[str, ...]]

    lang: Name
    by: Cell = ""
    date: Cell = Field(
        default_factory=_format_current_time, description="A choice that is sent again with its date is saved once."
    )
    withdrawn: bool = Field(False, description="Deletes the saved row that is equal in every column.")

    @property
    def cells(self) -> dict[str, str]:
        return {column: getattr(self, column) for column in self.columns}

    @model_validator(mode="after")
    def _require_withdrawal_date(self) -> Self:
        if self.withdrawn and not (self.date and "date" in self.model_fields_set):
            raise ValueError("a withdrawn choice needs the date with which it was saved")
        return self


class DecisionEvent(FeedbackEvent):
    columns = ("phrase", "decision", "tag", "group", "by", "date")

    phrase: Name
    decision: Literal["accept", "alias", "reject"]
    tag: Cell = Field("", description="An alias's tag, or an accepted phrase's corrected name.")
    group: Cell = ""
    replaces: str = Field("", description="The `summary` of a saved decision that the curator intends to override.")

    @model_validator(mode="after")
    def _require_alias_tag(self) -> Self:
        if self.decision == "alias" and not self.tag:
            raise ValueError("an alias needs its tag")
        return self


class TagCheckEvent(FeedbackEvent):
    columns = ("product_id", "tag", "answer", "by", "date")

    product_id: Annotated[Text, AfterValidator(str.strip), StringConstraints(min_length=1)]
    tag: Name
    answer: Literal["yes", "no"]


class FeedbackBatch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    decisions: list[DecisionEvent] = []
    tag_checks: list[TagCheckEvent] = []


class RefusedDecision(BaseModel):
    choice: DecisionEvent
    reason: str


class SaveResult(BaseModel):
    added: int = 0
    withdrawn: int = 0
    already_saved: int = 0
    conflicts: list[str] = Field(default=[], description="Saved, but contradicting an earlier row.")
    refused: list[RefusedDecision] = Field(default=[], description="Not saved, because the next run would fail.")


def read_feedback_file(path: Path) -> FeedbackBatch:
    try:
        return FeedbackBatch.model_validate_json(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}). Press Download in the report page, and name that file: "
            "spacy project run merge . --vars.choices FILE"
        ) from error
    except ValidationError as error:
        causes = format_validation_errors(error.errors())
        raise InputError(
            f"{path}: {causes} Nothing was merged. Download the file again from the report page."
        ) from error


def format_validation_errors(errors: Sequence[Mapping[str, Any]]) -> str:
    """Return Pydantic's `errors` as one line, without the input values, which may be very large."""
    omitted_count = len(errors) - MAX_LISTED_ERRORS
    footer = f" And {omitted_count:,} more." if omitted_count > 0 else ""
    return " ".join(map(_format_validation_error, errors[:MAX_LISTED_ERRORS])) + footer


def _format_validation_error(error: Mapping[str, Any]) -> str:
    location = " ".join(f"#{part + 1}" if isinstance(part, int) else str(part)[:50] for part in error["loc"])
    return f"{location}: {error['msg']}." if location else f"{error['msg']}."
