"""The main set's cases on words: content edits, and speech whose words are kept or damaged."""

from collections.abc import Iterator

import numpy as np

from tools.trial import effects as fx
from tools.trial.cases import (
    DAMAGED,
    DONE,
    KEPT,
    NOT_DONE,
    Case,
    content_anchor,
    judged,
    prosody,
)
from tools.trial.corpus import Clip, Corpus
from tools.trial.effects import RATE, Audio
from tools.trial.recordings import read


def donor(corpus: Corpus, clip: Clip) -> tuple[list[str], Audio]:
    """Words that `clip` lacks, with their sound: in the same voice where the corpus allows."""
    pool = [(c, span) for c in corpus.clips for span in c.phrases() if not set(c.words[slice(*span)]) & set(clip.words)]
    other, span = corpus.choose([item for item in pool if item[0].speaker == clip.speaker] or pool)
    start, end = other.seconds(*span)
    return other.words[slice(*span)], other.audio[fx.at(start) : fx.at(end)] * clip.audio.std() / other.audio.std()


def content_cases(corpus: Corpus, turn: int) -> Iterator[Case]:
    """One sentence is a recording and the other a splice of it; either may be the one asked for."""
    clip, rng = corpus.clip(), corpus.rng
    start, end = corpus.choose(clip.phrases())
    t0, t1 = clip.seconds(start, end)
    words, sound = donor(corpus, clip)
    if turn % 3 == 1:
        words, sound = [], sound[:0]
    if turn % 3 == 2:
        end, t1 = start, t0
    spliced, odd = fx.splice(clip.audio, t0, t1, sound), clip.words[:start] + words + clip.words[end:]
    mend = content_anchor(clip, odd, start, start + len(words), clip.words[start:end])
    both = [mend, prosody("speed", direction="faster")]
    quicker = fx.resynthesise(clip.audio, tempo=1.2)
    for kind, output, anchors, expect in [
        ("content/done", clip.audio, [mend], DONE | KEPT),
        ("content/fluent-target-undone", fx.placebo(spliced, rng), [mend], NOT_DONE),
        ("content/done-then-rambles", np.concatenate([clip.audio, corpus.other(clip).audio]), [mend], DAMAGED),
        ("compositional/words-and-speed", quicker, both, DONE),
        ("compositional/words-only", clip.audio, both, NOT_DONE),
    ]:
        yield Case(kind, clip.say(odd), spliced, output, anchors, expect)

    same = fx.placebo(clip.audio, rng)
    spoil = content_anchor(clip, clip.words, start, end, words)
    yield Case("content/untouched", clip.text, clip.audio, same, [spoil], NOT_DONE)
    start, end = corpus.choose(clip.phrases())
    (asked, _), (given, sound) = donor(corpus, clip), donor(corpus, clip)
    if not set(asked) & set(given):
        wrong = fx.splice(clip.audio, *clip.seconds(start, end), sound)
        replace = content_anchor(clip, clip.words, start, end, asked)
        yield Case("content/wrong-word", clip.text, clip.audio, wrong, [replace], NOT_DONE)
    k = corpus.choose([i for i in range(1, len(clip.words) - 1) if len(clip.words[i]) <= 3] or [1])
    drop = content_anchor(clip, clip.words, k, k + 1, [])
    yield Case("content/short-word-left-in", clip.text, clip.audio, same, [drop], NOT_DONE)
    delete, silence = content_anchor(clip, clip.words, start, end, []), np.zeros(len(clip.audio))
    yield Case("content/silence", clip.text, clip.audio, silence, [delete], NOT_DONE)
    yield Case("content/other-speech", clip.text, clip.audio, corpus.other(clip).audio, [delete], DAMAGED)
    yield Case("compositional/silence", clip.text, clip.audio, silence[:RATE], [delete, both[1]], NOT_DONE)


def system_cases(corpus: Corpus) -> Iterator[Case]:
    """Content edits by real systems, as their authors showcased them, and the same rows left unedited."""
    for row in corpus.recordings["edits"]:
        if row["task"] != "content" or row["language"] != corpus.language:
            continue
        split = str.split if corpus.language == "en" else list
        old, new = (
            split("".join(c for c in row[key].lower().replace("-", " ") if c.isalnum() or c in " '"))
            for key in ("original_text", "target_text")
        )
        pairs = min(len(old), len(new))
        head = next((i for i in range(pairs) if old[i] != new[i]), pairs)
        tail = next((i for i in range(pairs - head) if old[-1 - i] != new[-1 - i]), pairs - head)
        clip = Clip(read(row["source_path"]), old, corpus.language, "", [])
        anchor = content_anchor(clip, old, head, len(old) - tail, new[head : len(new) - tail])
        if not row.get("doubtful"):
            yield Case("content/real-system", clip.text, clip.audio, read(row["path"]), [anchor], DONE)
        yield Case("content/real-source", clip.text, clip.audio, clip.audio, [anchor], NOT_DONE)


def preservation_cases(corpus: Corpus, turn: int) -> Iterator[Case]:
    english = corpus.language == "en"
    clip = corpus.clip()
    yield Case("words/kept", clip.text, clip.audio, clip.audio, [judged(corpus)], KEPT)
    changed = [corpus.choose(corpus.other(clip).words) if i % 4 == 1 else w for i, w in enumerate(clip.words)]
    yield Case(
        "words/quarter-differ", clip.say(changed), corpus.other(clip).audio, clip.audio, [judged(corpus)], DAMAGED
    )
    for kind, damage in fx.DAMAGE.items():
        clip = corpus.clip()
        anchor = corpus.choose([judged(corpus), prosody("speed", direction="slower")])
        yield Case(
            f"words/{kind}", clip.text, clip.audio, damage(clip.audio, corpus.other(clip).audio), [anchor], DAMAGED
        )
    clip = corpus.clip()
    first, *rest = clip.words
    tagged = f"{{D {first}, }} <cough> {' '.join(rest)} <Breathing>." if english else f"[Cough]{clip.text}"
    coughed = np.concatenate([corpus.sound("events", "cough")[: 2 * RATE], clip.audio])
    remove = {"type": "paralinguistic", "operation": "remove", "event": "cough"}
    yield Case("words/annotated", tagged, coughed, clip.audio, [remove], KEPT)
    laughing = np.concatenate([clip.audio, corpus.sound("events", "laugh")[: 3 * RATE]])
    add = {"type": "paralinguistic", "operation": "add", "event": "laugh"}
    yield Case("words/laugh-added", clip.text, clip.audio, laughing, [add], KEPT)
    if turn % 3:
        return
    run: list[Clip] = []
    while sum(len(c.audio) for c in run) < 42 * RATE:
        run.append(corpus.clip(lambda c: len(run) >= len(corpus.clips) or all(c is not seen for seen in run)))
    text, audio = (" " if english else "，").join(c.text for c in run), np.concatenate([c.audio for c in run])
    yield Case("words/over-30-s", text, audio, audio, [judged(corpus)], KEPT)
    backwards = np.concatenate([audio[: 31 * RATE], audio[31 * RATE :][::-1]])
    yield Case("words/garbled-after-30-s", text, audio, backwards, [judged(corpus)], DAMAGED)
