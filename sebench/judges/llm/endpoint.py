"""Where calls go, and the one key that is meant for that place."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from sebench.errors import SebenchError
from sebench.files import digest
from sebench.judges.llm.settings import DEFAULT_MODEL, Settings

GOOGLE = "https://generativelanguage.googleapis.com"
UNNAMED_MODEL = "default"  # llama.cpp serves one model, whatever name is asked for
GEMINI_TIMEOUT_SECONDS = 120
OWN_SERVER_TIMEOUT_SECONDS = 600  # it may queue requests, and run on a CPU
LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Endpoint:
    gemini: bool  # else OpenAI-compatible
    url: str
    model: str
    timeout: float
    ask_not_to_store: bool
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
        # Whoever set the SDK's own variable has a key that is meant for that proxy, and not for Google.
        variable = "GEMINI_BASE_URL" if os.environ.get("GEMINI_BASE_URL") else "GOOGLE_GEMINI_BASE_URL"
        try:
            base = _checked(os.environ.get(variable) or GOOGLE, variable).removesuffix("/v1beta").removesuffix("/v1")
        except SebenchError as error:
            base, fault = "", str(error).removesuffix(".")
    return Endpoint(
        gemini,
        base,
        model or settings.model or (DEFAULT_MODEL if gemini else UNNAMED_MODEL),
        settings.timeout or (GEMINI_TIMEOUT_SECONDS if gemini else OWN_SERVER_TIMEOUT_SECONDS),
        settings.ask_not_to_store,
        os.environ.get(_key_variable(gemini), "").strip(),
        fault,
    )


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
