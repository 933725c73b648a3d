"""A profile's `[llm]` table."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from sebench.errors import SebenchError

DEFAULT_MODEL = "gemini-3.8-flash"
MAX_CONCURRENCY = 256

_Dollars = Annotated[float, Meta(ge=0)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """It has no address: a profile from someone else must not decide where audio and keys go."""

    model: Annotated[str, Meta(min_length=1)] | None = None
    prompts: str | None = None  # a folder whose files replace the templates of the same names
    concurrency: Annotated[int, Meta(ge=1, le=MAX_CONCURRENCY)] = 8
    timeout: Annotated[float, Meta(gt=0, le=3600)] | None = None  # seconds
    price: tuple[_Dollars, _Dollars] | None = None  # for a million tokens in, and a million out
    ask_not_to_store: bool = True  # a proxy in front of Vertex may refuse that field


def read_settings(table: dict[str, Any]) -> Settings:
    try:
        return msgspec.convert({name.lower(): value for name, value in table.items()}, Settings)
    except msgspec.ValidationError as error:
        raise SebenchError(f"The profile's [llm] table: {error}") from None
