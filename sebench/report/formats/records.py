"""CSV and JSON, in which users' text stays text."""

import csv
import io
import re
import unicodedata

import msgspec

from sebench.phrases import visible
from sebench.report.document import Report

_FORMULA_STARTS = ("=", "+", "-", "@")
_RAW_CONTROLS = re.compile(r"[\x7f-\x9f]")  # JSON may leave these unescaped, but a terminal obeys them


def as_csv(report: Report) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    columns = list(dict.fromkeys(name for record in report.records for name in record))
    writer.writerow(map(_csv_cell, columns))
    writer.writerows([_csv_cell(record.get(name)) for name in columns] for record in report.records)
    return text.getvalue()


def as_json(report: Report) -> str:
    return json_text(report.data)


def json_text(value: object) -> str:
    text = msgspec.json.format(msgspec.json.encode(value), indent=2).decode()
    return _RAW_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def _csv_cell(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return round(value, 6) if isinstance(value, float) else value
    text = visible(value)
    return f"'{text}" if unicodedata.normalize("NFKC", text).lstrip().startswith(_FORMULA_STARTS) else text
