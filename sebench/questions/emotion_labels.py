"""The labels that a judge chooses among when a table has emotions of its own."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sebench.questions.ratings import EMOTIONS, Taxonomy

LEAST_CHOICES = 6


class _Filler(NamedTuple):
    english: tuple[str, str]  # the label, and its description
    chinese: tuple[str, str]
    synonyms: str  # beside one of these it would take votes from a right edit


_FILLERS = (
    _Filler(("neutral", "Even, with no emotion."), ("中性", "平稳，没有情绪。"), "calm normal none 中立 平静 平淡"),
    _Filler(("angry", "Tense and forceful."), ("愤怒", "紧绷而用力。"), "anger furious mad 生气 恼怒 怒"),
    _Filler(
        ("happy", "Bright and lively."),
        ("开心", "明亮而活泼。"),
        "happiness joy joyful cheerful 高兴 快乐 喜悦 愉快 喜",
    ),
    _Filler(("sad", "Low, slow and subdued."), ("悲伤", "低沉而缓慢。"), "sadness sorrow sorrowful 伤心 难过 悲 哀"),
    _Filler(("fearful", "Shaky and breathless."), ("恐惧", "发颤而急促。"), "afraid scared frightened 害怕 惧"),
    _Filler(("surprise", "A sudden rise in pitch."), ("惊讶", "音高突然上扬。"), "amazed astonished 吃惊 惊奇 惊"),
)


def emotion_choices(taxonomy: Taxonomy, own: Collection[str], descriptions: Mapping[str, str]) -> dict[str, str]:
    """Each label with its description, or "". Empty when the benchmark's question will do.

    Neutral and a few basic emotions are added, so that a short list is no hint. They are sorted in among the table's,
    in Chinese if those are, and described if any of those is.
    """
    if set(own) <= set(EMOTIONS[taxonomy]):
        if not descriptions:
            return {}
        own = EMOTIONS[taxonomy]
    chinese = all(any("\u4e00" <= character <= "\u9fff" for character in label) for label in own)
    choices = dict.fromkeys(own, "")
    for filler in _FILLERS:
        label, description = filler.chinese if chinese else filler.english
        names = {filler.english[0], filler.chinese[0]}
        wanted = filler is _FILLERS[0] or len(choices) < LEAST_CHOICES
        if wanted and choices.keys().isdisjoint({*names, *filler.synonyms.split()}):
            choices[label] = ""
        if descriptions:
            choices |= dict.fromkeys(names & choices.keys(), description)
    return {label: descriptions.get(label, choices[label]) for label in sorted(choices)}
