"""What the user is told: beforehand what the calls will cost, and afterwards who answered and what is missing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from sebench.judges.llm.endpoint import UNNAMED_MODEL, Endpoint, Price
from sebench.judges.llm.judgments import EXAMPLE_JUDGE, OFFICIAL_PROMPTS, UNREPORTED_VERSION, JudgeName, Judgment
from sebench.phrases import counted, first_few
from sebench.questions.ratings import RatingQuestion

AUDIO_TOKENS_A_SECOND = 32
PROMPT_TOKENS = 300
OUTPUT_TOKENS = (600, 1_700)  # mostly thinking, whose length the model chooses
FREE_TIER = "On its free tier, Google may use the uploads to improve its products, and people may review them."
BUILTIN_ALONE = (
    "The built-in judge takes the language model's place, so it cannot go with --live, --judge-url or --replay. "
    "For style and events, make a second run with --task style,paralinguistic."
)


def dollars(price: Price, input_tokens: float, output_tokens: float) -> float:
    return (price[0] * input_tokens + price[1] * output_tokens) / 1e6


@dataclass(frozen=True)
class Plan:
    """What a run would ask of the language model."""

    questions: int
    at_hand: int
    to_ask: tuple[RatingQuestion, ...]
    audio_seconds: float
    endpoint: Endpoint  # without its key

    @property
    def calls(self) -> int:
        return len(self.to_ask)

    @property
    def cost(self) -> tuple[float, ...] | None:
        """A low and a high estimate in US dollars, or None if the price is not known."""
        price, heard = self.endpoint.price, self.audio_seconds * AUDIO_TOKENS_A_SECOND + self.calls * PROMPT_TOKENS
        return tuple(dollars(price, heard, self.calls * tokens) for tokens in OUTPUT_TOKENS) if price else None

    def describe(self) -> str:
        held = f"Language model: {self.at_hand:,} of {self.questions:,} judgments are at hand."
        if not self.calls:
            return held
        cost = "The cost is unknown; `price` in a profile's [llm] table gives an estimate."
        if self.cost:
            cost = "Estimated cost: ${:,.2f} to ${:,.2f}.".format(*self.cost)
        calls = f"{counted(self.calls, 'call')} to {self.endpoint.model}"
        upload = f"uploading {self.audio_seconds / 60:,.1f} min of audio to {self.endpoint.host or 'its server'}"
        return f"{held} The rest take {calls}, {upload}. {cost}" + (f" {FREE_TIER}" if self.endpoint.gemini else "")


def about_judge(judge: JudgeName, judgments: Collection[Judgment], host: str | None) -> Iterator[str]:
    """`host` is where a call would go now."""
    if judge == EXAMPLE_JUDGE:
        yield "The language-model judgments are examples derived from how the clips were made. No model listened."
    elif judge.version == UNREPORTED_VERSION:
        yield f"{judge.model} was asked for, but there is no record of which model answered."
    elif judge.model == UNNAMED_MODEL:
        yield f"The server's model was {judge.version}."
    elif judge.version != judge.model:
        yield f"{judge.model} was asked for, and {judge.version} answered."
    if judge.prompts == OFFICIAL_PROMPTS:
        yield "The judgments come from the official evaluator's cache, with its prompts, and were matched by file path."
    if trusted := sum(judgment.answer.audio_newer_than_verdict for judgment in judgments):
        yield f"{counted(trusted, 'judgment')} came in with --trust-newer-audio: the audio is newer than the verdict."
    elsewhere = Counter(judgment.via for judgment in judgments if host and judgment.via not in ("", host))
    for other, count in sorted(elsewhere.items()):
        yield f"{counted(count, 'stored judgment')} by {judge.model} came from {other}."


def about_misses(causes: Mapping[str, str]) -> Iterator[str]:
    """`causes` is by the name of the sample."""
    names = defaultdict[str, list[str]](list)
    for name, cause in sorted(causes.items()):
        names[cause].append(name)
    for cause, some in sorted(names.items()):
        yield f"No judgment for {first_few(some)}: {cause}."


def how_to_close(endpoint: Endpoint, obstacle: str | None) -> str:
    called = endpoint.model if endpoint.gemini else endpoint.host
    own_server = ", --live --judge-url URL (a server of your own)" if endpoint.gemini else ""
    ways = f"--live (calls {called}; --dry-run shows the cost){own_server} or --replay FILE"
    return f"To close the bounds, add {ways}." + (f" At present {obstacle}." if obstacle else "")


def about_spending(used: Counter[str], price: Price | None) -> str:
    cost = f", about ${dollars(price, used['input_tokens'], used['output_tokens']):,.2f}" if price else ""
    tokens = f"{used['input_tokens']:,} tokens in and {used['output_tokens']:,} out"
    return f"The language model took {counted(used['calls'], 'call')}, {tokens}{cost}."
