"""Values that users set: frozen, and checked once, where they enter."""

import os
import reprlib
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic_core import ErrorDetails

from .errors import InputError, unknown


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"must be a number, not {str(value).lower()}")
    return value


Whole = Annotated[int, pydantic.BeforeValidator(_not_a_switch)]
Real = Annotated[float, pydantic.BeforeValidator(_not_a_switch)]
Share = Annotated[Real, pydantic.Field(ge=0, le=1)]
Spite = Annotated[Real, pydantic.Field(ge=-1, le=1)]
Positive = Annotated[Real, pydantic.Field(gt=0)]


def plain_key(key: str) -> str:
    """'Self-Play' is self_play."""
    return key.lower().replace("-", "_")


def relative(path: str | os.PathLike[str], folder: Path) -> str:
    """A path as seen from a folder, so that the two can move together."""
    path, folder = Path(path).resolve(), folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


class Settings(pydantic.BaseModel):
    """Base of scenarios, entrants and a tournament's options. A bad value raises InputError."""

    model_config = pydantic.ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except pydantic.ValidationError as error:
            # A misspelt key is also a missing one, and the misspelling is the cause.
            cause = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            raise InputError(self._explain(cause)) from None

    @classmethod
    def _explain(cls, error: ErrorDetails) -> str:
        key = str(error["loc"][0]) if error["loc"] else ""
        if error["type"] == "extra_forbidden":
            return unknown("key", key, cls.model_fields)
        if error["type"] == "missing":
            return f"{key} is missing"
        if error["type"] == "value_error":
            cause = str(error["ctx"]["error"])
            return f"{key}: {cause}" if key else cause
        demand = error["msg"].removeprefix("Input ").replace("a valid tuple", "a list")
        return f"{key} {demand}, not {reprlib.repr(error['input'])}"
