"""How long work tells the user what it is doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

Unit = Literal["items", "bytes"]
Advance = Callable[[int], None]


class Progress:
    """Says nothing; the command line's subclass draws bars. Both may be called from any thread."""

    @contextmanager
    def step(self, description: str, total: int | None = None, unit: Unit = "items") -> Iterator[Advance]:
        yield lambda _amount: None

    def note(self, message: str) -> None:
        """Pass on a message, as plain text."""
