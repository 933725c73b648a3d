"""Every format of a report. The commands take their choices from here, so it imports none of the formats."""

from dataclasses import dataclass
from pathlib import Path

from sebench.errors import SebenchError

_HERE = "sebench.report.formats"


@dataclass(frozen=True)
class Format:
    """It names one function, as "module:function", which is imported on first use."""

    endings: tuple[str, ...] = ()  # of the files that imply it
    render: str = ""  # from a Report to text
    write: str = ""  # or, for files that go inside the run by default, from (report, out, progress) to their path
    one_run_only: bool = False


FORMATS = {
    "table": Format(render=f"{_HERE}.terminal:plain_text"),
    "markdown": Format((".md",), render=f"{_HERE}.markup:markdown"),
    "latex": Format((".tex",), render=f"{_HERE}.markup:latex"),
    "csv": Format((".csv",), render=f"{_HERE}.records:as_csv"),
    "json": Format((".json",), render=f"{_HERE}.records:as_json"),
    "html": Format((".html", ".htm"), write=f"{_HERE}.files:write_html"),
    "official": Format(write=f"{_HERE}.files:write_official", one_run_only=True),
}


def find_format(name: str) -> Format:
    if name not in FORMATS:
        raise SebenchError(f"Unknown format {name!r}. Choose from {', '.join(FORMATS)}.")
    return FORMATS[name]


def format_of(out: Path | None) -> str:
    return next((name for name, one in FORMATS.items() if out and out.suffix.lower() in one.endings), "table")
