"""Put a page's styles, scripts, data and audio into one file that needs nothing else."""

import base64
import hashlib
import html
from collections.abc import Sequence
from importlib.resources import files
from typing import Literal

import msgspec

Page = Literal["report", "audit"]

_SCRIPTS: dict[Page, tuple[str, ...]] = {
    "report": ("dom", "filters", "plots", "players", "detail", "samples", "overview", "tables", "report"),
    "audit": ("dom", "audit"),
}
_STYLES: dict[Page, tuple[str, ...]] = {
    "report": ("base.css", "overview.css", "samples.css"),
    "audit": ("base.css", "audit.css"),
}


def document(page: Page, title: str, data: object, mp3s: Sequence[bytes]) -> str:
    """Users' text travels as JSON, and the scripts set it as text. The policy bars the network and any other script."""
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS[page])
    allowed = _base64(hashlib.sha256(script.encode()).digest())
    return _asset("page.html").format(
        policy=f"default-src 'none'; script-src 'sha256-{allowed}'; style-src 'unsafe-inline'; "
        "img-src data:; media-src data: file: 'self'",
        title=html.escape(title),
        style="\n".join(map(_asset, _STYLES[page])),
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
        audio="\n".join(
            f'<script type="text/plain" id="mp3-{n}">{_base64(mp3)}</script>' for n, mp3 in enumerate(mp3s)
        ),
        script=script,
    )


def _asset(name: str) -> str:
    return (files("sebench.report.html") / "assets" / name).read_text("utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
