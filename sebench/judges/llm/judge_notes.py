"""What a run tells its user about the language model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from sebench.judges.llm.cost import Price, dollars
from sebench.judges.llm.endpoint import UNNAMED_MODEL, Endpoint
from sebench.judges.llm.judgment import EXAMPLE_JUDGE, UNREPORTED_VERSION, JudgeName, Judgment
from sebench.phrases import counted

OFFICIAL_PROMPTS = "official"
NAMES_SHOWN = 3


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
        more = f" and {len(some) - NAMES_SHOWN:,} more" if len(some) > NAMES_SHOWN else ""
        yield f"No judgment for {', '.join(some[:NAMES_SHOWN])}{more}: {cause}."


def how_to_close(endpoint: Endpoint, obstacle: str | None) -> str:
    called = endpoint.model if endpoint.gemini else endpoint.host
    own_server = ", --live --judge-url URL (a server of your own)" if endpoint.gemini else ""
    ways = f"--live (calls {called}; --dry-run shows the cost){own_server} or --replay FILE"
    return f"To close the bounds, add {ways}." + (f" At present {obstacle}." if obstacle else "")


def about_spending(used: Counter[str], price: Price | None) -> str:
    cost = f", about ${dollars(price, used['input_tokens'], used['output_tokens']):,.2f}" if price else ""
    tokens = f"{used['input_tokens']:,} tokens in and {used['output_tokens']:,} out"
    return f"The language model took {counted(used['calls'], 'call')}, {tokens}{cost}."
