"""What calls are likely to cost."""

from dataclasses import dataclass

from sebench.judges.llm.settings import DEFAULT_MODEL
from sebench.questions.ratings import RatingQuestion

Price = tuple[float, float]  # US dollars for a million tokens in, and a million out

PRICES: dict[str, Price] = {DEFAULT_MODEL: (1.50, 7.50)}
AUDIO_TOKENS_A_SECOND = 32
PROMPT_TOKENS = 300
OUTPUT_TOKENS = (600, 1_700)  # mostly thinking, whose length the model chooses


def dollars(price: Price, input_tokens: float, output_tokens: float) -> float:
    return (price[0] * input_tokens + price[1] * output_tokens) / 1e6


@dataclass(frozen=True)
class Plan:
    """What a run would ask of the language model."""

    questions: int
    at_hand: int
    to_ask: tuple[RatingQuestion, ...]
    audio_seconds: float
    model: str
    host: str
    price: Price | None

    @property
    def calls(self) -> int:
        return len(self.to_ask)

    @property
    def cost(self) -> tuple[float, float] | None:
        """A low and a high estimate in US dollars, or None if the price is not known."""
        if self.price is None:
            return None
        heard = self.audio_seconds * AUDIO_TOKENS_A_SECOND + self.calls * PROMPT_TOKENS
        low, high = (dollars(self.price, heard, self.calls * tokens) for tokens in OUTPUT_TOKENS)
        return low, high

    def describe(self) -> str:
        held = f"Language model: {self.at_hand:,} of {self.questions:,} judgments are at hand."
        if not self.calls:
            return held
        cost = "The cost is unknown; `price` in a profile's [llm] table gives an estimate."
        if self.cost:
            cost = "Estimated cost: ${:,.2f} to ${:,.2f}.".format(*self.cost)
        calls = f"{self.calls:,} {'call' if self.calls == 1 else 'calls'} to {self.model}"
        upload = f"uploading {self.audio_seconds / 60:,.1f} min of audio to {self.host or 'its server'}"
        return f"{held} The rest take {calls}, {upload}. {cost}"
