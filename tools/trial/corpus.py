"""The recordings of one language, and seeded choices among them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tools.demo import sounds
from tools.trial.effects import RATE, Audio
from tools.trial.recordings import Recordings, read

# For a sound of which there is no recording.
SYNTHETIC = {
    "music": lambda: sounds.music(10),
    "outdoor": lambda: sounds.outdoor(10),
    "birds": lambda: sounds.outdoor(10),
    "cough": lambda: sounds.cough() / 15,
    "laugh": lambda: sounds.laugh() / 15,
}


@dataclass
class Clip:
    audio: Audio
    words: list[str]  # characters, in Chinese
    language: str
    speaker: str
    times: list[list[float] | None]

    def say(self, words: list[str]) -> str:
        return " ".join(words).capitalize() + "." if self.language == "en" else "".join(words)

    @property
    def text(self) -> str:
        return self.say(self.words)

    def phrases(self) -> list[tuple[int, int]]:
        """Inner spans that are safe to cut: a long word or two characters, timed and said only once."""
        width = 1 if self.language == "en" else 2
        return [
            (i, i + width)
            for i in range(1, len(self.words) - width)
            if all(self.times[i - 1 : i + width + 1])
            and (width == 2 or len(self.words[i]) > 4)
            and "".join(self.words).count("".join(self.words[i : i + width])) == 1
        ]

    def seconds(self, start: int, end: int) -> tuple[float, float]:
        """Where `words[start:end]` lies, out to the middle of the gaps around it."""
        t = self.times
        return (t[start - 1][1] + t[start][0]) / 2, (t[end - 1][1] + t[end][0]) / 2


class Corpus:
    def __init__(self, recordings: Recordings, language: str, rng: np.random.Generator) -> None:
        self.recordings, self.language, self.rng = recordings, language, rng
        clips = [
            Clip(read(row["path"]), row["words"], language, row["speaker"], row["word_times"])
            for row in recordings[language]
            if row["word_times"]
        ]
        self.clips = [clip for clip in clips if len(clip.phrases()) > 1]
        self.clips_by_speaker = Counter(clip.speaker for clip in self.clips)
        if not 1 < len(self.clips_by_speaker) < len(self.clips):
            raise SystemExit(
                f"The corpus is too small: {len(self.clips)} {language} clips by {len(self.clips_by_speaker)} speakers "
                "have words that can be cut out. A trial needs two speakers, and two clips of one of them."
            )

    def choose(self, items: list[Any]) -> Any:
        return items[self.rng.integers(len(items))]

    def clip(self, where: Callable[[Clip], bool] = lambda clip: True) -> Clip:
        """A speaker first, then a clip, so that prolific speakers do not dominate."""
        fitting = [clip for clip in self.clips if where(clip)]
        speaker = self.choose(sorted({clip.speaker for clip in fitting}))
        return self.choose([clip for clip in fitting if clip.speaker == speaker])

    def other(self, clip: Clip) -> Clip:
        return self.clip(lambda c: c.speaker != clip.speaker and c.words != clip.words)

    def voice(self) -> tuple[Clip, Audio]:
        """A clip, and another by the same speaker."""
        clip = self.clip(lambda c: self.clips_by_speaker[c.speaker] > 1)
        return clip, self.clip(lambda c: c.speaker == clip.speaker and c is not clip).audio

    def sound(self, group: str, name: str) -> Audio:
        """A background or event, by its label or its finer kind."""
        if rows := [row for row in self.recordings[group] if name in (row["label"], row.get("kind"))]:
            return read(self.choose(rows)["path"])
        return self._babble() if name == "crowd" else SYNTHETIC[name]()

    def _babble(self) -> Audio:
        """Twelve voices played backwards, so that it holds no words."""
        voices = [np.resize(self.clip().audio[::-1], 10 * RATE) for _ in range(12)]
        return sum(np.roll(voice / voice.std(), self.rng.integers(len(voice))) for voice in voices)
