"""`sebench --help`, drawn plainly: importing typer's rich formatter takes longer than all else in it."""

from itertools import groupby
from typing import Any

import typer
from typer.core import TyperGroup


class Overview(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        for panel, commands in groupby(self.commands.items(), key=lambda pair: getattr(pair[1], "rich_help_panel", "")):
            with formatter.section(typer.style(panel, bold=True)):
                formatter.write_dl([(name.ljust(8), command.help or "") for name, command in commands])
        with formatter.section(typer.style("Options", bold=True)):
            options = self.get_params(ctx)
            formatter.write_dl([(", ".join(sorted(one.opts, key=len)), getattr(one, "help", "")) for one in options])
        self.format_epilog(ctx, formatter)
