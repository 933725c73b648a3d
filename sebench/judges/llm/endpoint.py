"""Where calls go, with which settings, and the one key that is meant for that place."""

import os
from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from sebench.errors import SebenchError
from sebench.files import digest

GOOGLE = "https://generativelanguage.googleapis.com"
DEFAULT_MODEL = "gemini-3.8-flash"
DEFAULT_PRICE = (1.50, 7.50)
UNNAMED_MODEL = "default"  # llama.cpp serves one model, whatever name is asked for
GEMINI_TIMEOUT_SECONDS = 120
OWN_SERVER_TIMEOUT_SECONDS = 600  # it may queue requests, and run on a CPU
LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_CONCURRENCY = 256

_Dollars = Annotated[float, Meta(ge=0)]
Price = tuple[_Dollars, _Dollars]  # for a million tokens in, and a million out


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """A profile's `[llm]` table. It has no address: someone else's profile must not decide where audio and keys go."""

    model: Annotated[str, Meta(min_length=1)] | None = None
    prompts: str | None = None  # a folder whose files replace the templates of the same names
    concurrency: Annotated[int, Meta(ge=1, le=MAX_CONCURRENCY)] = 8
    timeout: Annotated[float, Meta(gt=0, le=3600)] | None = None  # seconds
    price: Price | None = None
    ask_not_to_store: bool = True  # a proxy in front of Vertex may refuse that field
    json_schema: bool = True  # OpenAI's audio models refuse one
    data_url: bool = False  # DashScope takes the audio only as a `data:` URL
    stream: bool = False  # and some of its models only stream


def read_settings(table: dict[str, Any]) -> Settings:
    try:
        return msgspec.convert({name.lower(): value for name, value in table.items()}, Settings)
    except msgspec.ValidationError as error:
        raise SebenchError(f"The profile's [llm] table: {error}") from None


@dataclass(frozen=True)
class Endpoint:
    gemini: bool  # else OpenAI-compatible
    url: str
    model: str
    settings: Settings
    key: str = field(repr=False)
    fault: str = ""  # what is wrong with an address in the environment; a run that makes no call does not care

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_google(self) -> bool:
        return self.url == GOOGLE

    @property
    def on_this_machine(self) -> bool:
        return urlsplit(self.url).hostname in LOOPBACK

    @property
    def key_variable(self) -> str:
        return _key_variable(self.gemini)

    @property
    def timeout(self) -> float:
        return self.settings.timeout or (GEMINI_TIMEOUT_SECONDS if self.gemini else OWN_SERVER_TIMEOUT_SECONDS)

    @property
    def price(self) -> Price | None:
        return self.settings.price or (DEFAULT_PRICE if self.gemini and self.model == DEFAULT_MODEL else None)

    @property
    def server(self) -> str:
        """What sets apart two servers that use one model name. A proxy of Gemini's is still Gemini."""
        address = urlsplit(self.url)
        host = LOOPBACK[0] if self.on_this_machine else address.hostname
        return "" if self.gemini else digest([host, address.port, address.path])[:6]

    def obstacle(self) -> str | None:
        """Why no call can be made, as a clause."""
        if self.fault:
            return self.fault
        if self.is_google and "gemini" not in self.model.lower():
            return f"{self.model} is not a Gemini model, so it needs --judge-url"
        if self.gemini and not self.key:
            return "GEMINI_API_KEY is not set"
        if not (self.key.isascii() and self.key.isprintable()):
            return f"{self.key_variable} holds a character that no key has"
        return None


def find_endpoint(model: str | None, url: str | None, settings: Settings) -> Endpoint:
    gemini, fault = not url, ""
    if url:
        base = _checked(url, "--judge-url").removesuffix("/chat/completions")
        base = base if urlsplit(base).path else f"{base}/v1"
    else:
        # Whoever set the variable of Google's SDK has a key that is meant for that proxy, and not for Google.
        variable = "GEMINI_BASE_URL" if os.environ.get("GEMINI_BASE_URL") else "GOOGLE_GEMINI_BASE_URL"
        try:
            base = _checked(os.environ.get(variable) or GOOGLE, variable).removesuffix("/v1beta").removesuffix("/v1")
        except SebenchError as error:
            base, fault = "", str(error).removesuffix(".")
    model = model or settings.model or (DEFAULT_MODEL if gemini else UNNAMED_MODEL)
    return Endpoint(gemini, base, model, settings, os.environ.get(_key_variable(gemini), "").strip(), fault)


def _key_variable(gemini: bool) -> str:
    return "GEMINI_API_KEY" if gemini else "SEBENCH_JUDGE_API_KEY"


def _checked(url: str, name: str) -> str:
    """The messages leave the address out, since it may hold a secret."""
    try:
        address = urlsplit(url.strip())
        sound = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise SebenchError(f"{name} must be an address such as http://localhost:8080/v1.")
    if "@" in address.netloc or address.query or address.fragment:
        variable = _key_variable(name != "--judge-url")
        raise SebenchError(f"{name} cannot hold a password or a query; the key belongs in {variable}.")
    return address.geturl().rstrip("/")
