"""Draw the README's picture of the table: `python -m tools.table_picture RUN`."""

import io
import re
import sys

from rich.console import Console
from rich.segment import Segments

from sebench import load_run
from sebench.report.tables.terminal import run_table
from tools.fixtures.corpus import ROOT


def main():
    console = Console(file=io.StringIO(), record=True, width=80, force_terminal=True)
    lines = console.render_lines(run_table(load_run(sys.argv[1])), pad=False, new_lines=True)
    last = next(index for index, line in enumerate(lines) if line[0].text.startswith("mean of"))
    console.print(*(Segments(line) for line in lines[: last + 1]), end="")
    picture = console.export_svg(title="sebench demo", unique_id="table")
    # Without its web fonts the picture needs no network.
    (ROOT / "docs/table.svg").write_text(re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL), "utf-8")


if __name__ == "__main__":
    main()
