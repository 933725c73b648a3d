"""How the head does on clips that it was not trained on."""

import numpy as np
from rich.table import Column, Table
from rich.text import Text

from sebench.judges.emotion import ALONE, WITH_SOURCE, WITH_VOICEPRINTS, probabilities
from sebench.rules.emotion import MIN_PROBABILITY
from tools.emotion.clips import by_voice
from tools.emotion.features import Features, Version
from tools.emotion.fit import Pair, blocks_of, fit, joined

SPEAKER_FOLDS = 5
SOURCES = 5  # drawn for each clip; with only one, a small corpus's figure moves by 2 points from seed to seed
SIMULATED_ROWS = 200
EDITED_SHARES = (0, 0.25, 0.5, 0.75, 1)


class HeldOut:
    """Judges a training clip by a head that saw nothing of its corpus or, if there is just one, of its speaker."""

    def __init__(self, clips, features: Features, training: list[int], head, labels: list[str], seed: int) -> None:
        self.clips, self.features, self.labels, self.seed = clips, features, labels, seed
        self.by_corpus = len({clips[index].corpus for index in training}) > 1
        speakers = sorted({clips[index].speaker for index in training})
        self._folds = {
            index: clips[index].corpus if self.by_corpus else speakers.index(clips[index].speaker) % SPEAKER_FOLDS
            for index in training
        }
        self._heads = {None: head} | {
            fold: fit(clips, features, [index for index in training if self._folds[index] != fold], labels, seed)
            for fold in set(self._folds.values())
        }

    def judge(self, pairs: list[Pair], heard: str = WITH_VOICEPRINTS) -> np.ndarray:
        rows = joined(blocks_of(self.features, pairs), heard, axis=1)
        heads = (self._heads[self._folds.get(pair.output)][heard] for pair in pairs)
        return np.array([probabilities(row, head) for row, head in zip(rows, heads, strict=True)])

    def edits(self, neutral: bool = True) -> list[Pair]:
        """Each clip as an edit of another emotion of its speaker's. A speaker with one emotion gives none."""
        rng, clips, pairs = np.random.default_rng(self.seed), self.clips, []
        for group in by_voice(clips, range(len(clips))).values():
            for output in group:
                others = [index for index in group if clips[index].label != clips[output].label]
                wanted = [index for index in others if (clips[index].label == "neutral") == neutral]
                if others:
                    pairs += [Pair(output, source) for source in rng.choice(wanted or others, SOURCES)]
        return pairs

    def by_label(self, pairs: list[Pair], values: np.ndarray) -> np.ndarray:
        """The mean of `values` over the outputs of each label; NaN where there are none."""
        truth = np.array([[self.clips[pair.output].label == label for pair in pairs] for label in self.labels])
        with np.errstate(invalid="ignore"):
            return truth @ values.astype(float) / truth.sum(axis=1, keepdims=True)

    def confusion(self, pairs: list[Pair], heard: str = WITH_VOICEPRINTS) -> np.ndarray:
        return self.by_label(pairs, np.eye(len(self.labels))[self.judge(pairs, heard).argmax(axis=1)])

    def rates(self, pairs: list[Pair], heard: str = WITH_VOICEPRINTS) -> list[float]:
        """Mean recall, and how often the right label and a wrong one would be credited. Labels weigh alike."""
        credited = self.by_label(pairs, self.judge(pairs, heard) >= MIN_PROBABILITY)
        right = np.eye(len(self.labels), dtype=bool)
        return [np.nanmean(some) for some in (self.confusion(pairs, heard)[right], credited[right], credited[~right])]

    def simulated_rates(self, pairs: list[Pair]) -> list[float]:
        """Where a system makes no edit, it returns its source as damaged as any output, which is no mere copy."""
        usable = [pair for pair in pairs if self.features.has(pair.source, Version.DAMAGED)]
        if not usable:
            return []
        rows = [usable[index] for index in np.random.default_rng(self.seed).permutation(len(usable))[:SIMULATED_ROWS]]
        targets = range(len(rows)), [self.labels.index(self.clips[row.output].label) for row in rows]
        edited = self.judge(rows)[targets] >= MIN_PROBABILITY
        returned = [Pair(row.source, row.source, Version.DAMAGED) for row in rows]
        unedited = self.judge(returned)[targets] >= MIN_PROBABILITY
        return [np.where(np.arange(len(rows)) < share * len(rows), edited, unedited).mean() for share in EDITED_SHARES]


def tables(held: HeldOut) -> list[Table]:
    clips, edits = held.clips, held.edits()
    columns = ["Clips", "Mean recall", "Right credited", "Wrong credited"]
    corpora = _table(f"Each {'corpus' if held.by_corpus else 'speaker'} left out", ["Corpus", *columns])
    for name, pairs in _grouped(edits, lambda clip: f"{clip.corpus} ({clip.language}, {clip.use})", clips).items():
        _add(corpora, [name, len(pairs) // SOURCES], held.rates(pairs))

    conditions = _table("By what the judge hears", ["Clips of", "Condition", *columns])
    systems = _table("Rates of simulated systems", ["Clips of", *(f"Edits {share:.0%}" for share in EDITED_SHARES)])
    confusions, emotional = [], _groups(held.edits(neutral=False), clips)
    for name, pairs in _groups(edits, clips).items():
        damaged, long = (
            [pair._replace(version=version) for pair in pairs if held.features.has(pair.output, version)]
            for version in (Version.DAMAGED, Version.LONG)
        )
        for condition, some, heard in [
            ("neutral source", pairs, WITH_VOICEPRINTS),
            ("emotional source", emotional[name], WITH_VOICEPRINTS),
            ("damaged output", damaged, WITH_VOICEPRINTS),
            ("long output", long, WITH_VOICEPRINTS),
            ("no voiceprints", pairs, WITH_SOURCE),
            ("no source", pairs, ALONE),
        ]:
            if some:
                _add(conditions, [name, condition, len(some) // SOURCES], held.rates(some, heard))
        _add(systems, [name], held.simulated_rates(pairs))
        confusions.append(_table(f"Confusion: {name}", ["Truth, heard as", *held.labels]))
        for label, shares in zip(held.labels, held.confusion(pairs), strict=True):
            _add(confusions[-1], [label], shares)
    return [corpora, conditions, systems, *confusions]


def _groups(pairs: list[Pair], clips) -> dict[str, list[Pair]]:
    """Each language that is scored, and apart from that its clips that only check."""
    scored = [pair for pair in pairs if clips[pair.output].language in ("en", "zh", "all")]
    checks = [pair for pair in scored if clips[pair.output].use != "train"]
    whole = _grouped(scored or pairs, lambda clip: clip.language, clips)
    return dict(sorted((whole | _grouped(checks, lambda clip: f"{clip.language}, check", clips)).items()))


def _grouped(pairs: list[Pair], name_of, clips) -> dict[str, list[Pair]]:
    groups = {}
    for pair in pairs:
        groups.setdefault(name_of(clips[pair.output]), []).append(pair)
    return groups


def _table(title: str, columns: list[str]) -> Table:
    return Table(*(Column(Text(name)) for name in columns), title=Text(title), title_justify="left", box=None)


def _add(table: Table, names: list, shares) -> None:
    table.add_row(*(Text(str(name)) for name in names), *("" if np.isnan(one) else f"{one:.1%}" for one in shares))
