"""The demo's clean sentences, each in a voice of its own, and sounds to put beside them. All are at 16 kHz."""

from functools import cache

import numpy as np

from sebench import audio, demo
from tools.demo import sounds

_CONTENT, _VOICES = "data/content_editing/audio", "data/speaker_editing/audio/reference"
SENTENCES = {
    "en": [
        ("The old man told me to wait by the green gate.", f"{_CONTENT}/en_delete"),
        ("We took the heavy boxes upstairs before the rain began.", f"{_CONTENT}/en_replace"),
        ("My sister bought twenty five roses at the market today.", f"{_CONTENT}/en_insert"),
        ("Please leave the key under the mat when you go out.", f"{_VOICES}/en_af_heart_to_am_puck"),
        ("A small boat was drifting slowly down the river.", f"{_VOICES}/en_am_michael_to_af_bella"),
    ],
    "zh": [
        ("明天早上我们一起去公园跑步。", f"{_CONTENT}/zh_replace"),
        ("他把那个苹果放在桌子上面了。", f"{_CONTENT}/zh_insert"),
        ("今天的天气非常好，我想出去走走。", f"{_VOICES}/zh_zf_xiaoxiao_to_zm_yunjian"),
        ("这个问题我们下个星期再讨论。", f"{_VOICES}/zh_zm_yunyang_to_zf_xiaoyi"),
    ],
}


@cache
def clip(name):
    """By its path in the demo, less the ending."""
    return audio.decode(demo.DATA / f"{name}.flac").at_16k


def sentence(language="en", index=0):
    """Its text and its samples."""
    text, name = SENTENCES[language][index]
    return text, clip(name)


def speech(language="en", index=0):
    return sentence(language, index)[1]


def long_speech(seconds):
    """All the sentences in a seeded order, and each time at another level and after another pause."""
    rng, parts = np.random.default_rng(0), []
    clips = [clip(name) for sentences in SENTENCES.values() for _, name in sentences]
    while sum(map(len, parts)) < seconds * audio.RATE:
        for index in rng.permutation(len(clips)):
            parts.append(np.pad(clips[index], (rng.integers(audio.RATE // 4), 0)) * np.float32(rng.uniform(0.7, 1)))
    return np.concatenate(parts)[: round(seconds * audio.RATE)]


def events():
    return [sounds.laugh(), sounds.cough(), sounds.breath(), sounds.sigh()]
