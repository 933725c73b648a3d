"""How often the speed, pitch and stress rules are right, on known edits of the corpus and on real systems' outputs.

python -m tools.benchmarks.prosody [--speakers 20] [--seed 1] [--tracker dio] [--readings FOLDER]
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from sebench.audio import RATE, decode
from sebench.dsp.alignment import FRAME_SECONDS, align, speech_frames
from sebench.questions.prosody import ComparePitch, CompareTiming, SummarisePitch
from tools.fixtures import prosody_edits as edits
from tools.fixtures.corpus import corpus_clip, corpus_rows

FILES = [(22_050,), (48_000, "FLAC"), (24_000, "MP3", "MPEG_LAYER_III"), (16_000, "WAV", "PCM_16", -20)]
WORD_TIME_ERROR = 0.05


class Editor:
    """Edits of one recording, each made in earnest (`done`) and in a way that deserves no credit."""

    def __init__(self, row, other, sounds, rng):
        self.source, self.other, self.sounds, self.rng = corpus_clip(row["path"]).at_16k, other, sounds, rng
        self.words, self.spans = edits.word_spans(row)
        self.phrases, self.vocoder = phrases(row), edits.Vocoder(self.source)

    def choose(self, items):
        return items[self.rng.integers(len(items))]

    def surroundings(self, samples):
        yield "hall", edits.reverberate(samples, self.choose([edits.hall(1.3, self.rng), *self.sounds["hall"]]))
        for name, snr in (("music", 10), ("music", 0), ("crowd", 5)):
            yield f"{name} at {snr} dB", edits.mix(edits.pad(samples, 0.5, 0.5), self.choose(self.sounds[name]), snr)

    def respoken(self, tempo=1.0, semitones=0.0, decibels=0.0):
        timing, contour, level = (self.vocoder.wander(self.rng, spread) for spread in (0.15, 1.5, 2))
        return self.vocoder.speak(tempo * np.exp(timing), semitones + contour, decibels + level, formants=1.04)

    def speed(self, sign, done):
        tempo = (self.rng.uniform(1.09, 1.3) if done else self.rng.uniform(0.97, 1.01)) ** sign
        stretched = edits.overlap_add(self.source, tempo)
        yield "WORLD", self.vocoder.speak(tempo)
        yield "WSOLA", stretched
        yield "phase vocoder", edits.phase_vocoder(self.source, tempo)
        yield "padded", edits.pad(stretched, 0.5, 1)
        yield from self.surroundings(stretched)
        start, end = np.divide(self.choose(self.phrases)[1], tempo)
        words = self.other[len(self.other) // 2 :][: RATE * 2 // 3] * stretched.std() / self.other.std()
        yield "word removed", edits.splice(stretched, (start, end))
        yield "words added", edits.splice(stretched, (start, start), words)
        yield "re-spoken", self.respoken(tempo)

    def pitch(self, sign, done):
        semitones = sign * self.rng.uniform(1, 3) * done
        shifted = edits.transpose(self.source, semitones)
        yield "WORLD", self.vocoder.speak(semitones=semitones)
        yield "WSOLA", shifted
        yield "phase vocoder", edits.transpose(self.source, semitones, edits.phase_vocoder)
        yield from self.surroundings(shifted)
        yield "re-spoken", self.respoken(semitones=semitones)

    def stress(self, span, done):
        inside = self.vocoder.within(span) * done
        yield "re-spoken", self.respoken(1 / (1 + 0.2 * inside), 2 * inside, 5 * inside)
        if done:
            yield "WORLD", self.vocoder.stress(span, 3, 1.5, 1.1)
            yield "pitch alone", self.vocoder.stress(span, 0, 5, 1)
            yield "length alone", self.vocoder.stress(span, 0, 0, 1.7)
            return
        yield "WORLD", self.vocoder.speak()
        yield "padded", edits.pad(self.source, self.rng.uniform(0, 0.1), 1)
        yield "phase vocoder", edits.phase_vocoder(self.source, 1.1)
        word = slice(*(round(time * RATE) for time in span))
        hiss = self.rng.normal(size=word.stop - word.start)
        for name, sound in ("hiss", hiss), ("a buzz", edits.tone(310)), ("music", self.choose(self.sounds["music"])):
            covered = self.source.copy()
            covered[word] = edits.mix(self.source[word], sound, 0)
            yield f"{name} on the word", covered
        apart = [other for _, other in self.phrases if other[1] <= span[0] or other[0] >= span[1]]
        yield "nearest word stressed", self.vocoder.stress(min(apart, key=lambda other: abs(other[0] - span[0])))

    def all(self):
        sign, (word, span) = self.choose([1, -1]), self.choose(self.phrases)
        for done in (True, False):
            for kind, asked, outputs in (
                ("speed", "faster" if sign > 0 else "slower", self.speed(sign, done)),
                ("pitch", "higher" if sign > 0 else "lower", self.pitch(sign, done)),
                ("stress", [word], self.stress(span, done)),
            ):
                yield from ((kind, condition, asked, done, output) for condition, output in outputs)


def phrases(row):
    """Long words, or pairs of characters, that are timed and said once."""
    words, spans = edits.word_spans(row)
    width, least = (1, 5) if row["language"] == "en" else (2, 2)
    found = [("".join(words[i : i + width]), spans[i : i + width]) for i in range(len(words) - width + 1)]
    return [
        (text, (times[0][0], times[-1][1]))
        for text, times in found
        if all(times) and len(text) >= least and "".join(words).count(text) == 1
    ]


def recordings(language, speakers, rng):
    rows = [row for row in corpus_rows(language) if row["word_times"] and len(phrases(row)) >= 4]
    return list({rows[i]["speaker"]: rows[i] for i in rng.permutation(len(rows))}.values())[:speakers]


def judge(editor, language, tracker, asked, output, spans):
    """A recogniser's word times are stood in for by the corpus's, carried into the output by alignment."""
    bench = edits.Bench(tracker)
    if isinstance(asked, list):
        alignment = align(editor.source, bench.context.clip(bench.context.add(output)).at_16k)
        bench.hears(output, editor.words, [span and alignment.to_output(span).tolist() for span in spans])
        bench.hears(editor.source, editor.words, spans)
    return bench.passes(editor.source, output, asked, (" " if language == "en" else "").join(editor.words), language)


def known_edits(options):
    rng, sounds = np.random.default_rng(options.seed), defaultdict(list)
    for row in corpus_rows("backgrounds"):
        sounds[row["label"]].append(corpus_clip(row["path"]).at_16k)
    sounds["hall"] = [corpus_clip(row["path"]).at_16k for row in corpus_rows("rooms") if row["rt60_estimate_s"] > 0.7]
    right, same = defaultdict(list), []
    for language in ("en", "zh"):
        rows = recordings(language, options.speakers, rng)
        for index, row in enumerate(rows):
            editor = Editor(row, corpus_clip(rows[index - 1]["path"]).at_16k, sounds, rng)
            spans = [span and np.add(span, rng.normal(0, WORD_TIME_ERROR)).tolist() for span in editor.spans]
            for kind, condition, asked, done, output in editor.all():
                verdicts = judge(editor, language, options.tracker, asked, output, spans)
                right[kind, condition, done].append([verdict is done for verdict in verdicts])
                for file in FILES if condition == "WORLD" else ():
                    saved = judge(editor, language, options.tracker, asked, edits.saved_as(output, *file), spans)
                    same.append(np.equal(saved, verdicts))
    print("| Edit | Output | Credited | Refused | Official: credited | Official: refused |")
    for kind, condition in sorted(dict.fromkeys(key[:2] for key in right), key=lambda key: key[0]):
        groups = [(rules, right.get((kind, condition, done))) for rules in (0, 1) for done in (True, False)]
        cells = [f"{np.sum(group, axis=0)[rules]}/{len(group)}" if group else "" for rules, group in groups]
        print("|", " | ".join([kind, condition, *cells]), "|")
    print(f"Same verdict in another rate, format or level (corrected, official): {np.sum(same, axis=0)} of {len(same)}")


def real_systems(tracker):
    spent, seconds = np.zeros(2), 0
    print("| Output | Asked | Speech ratio | File ratio | Aligned shift | Median shift |")
    for row in corpus_rows("edits"):
        context = edits.Bench(tracker).context
        pair = [context.add(corpus_clip(row[key]).at_16k) for key in ("source_path", "path")]
        times = [time.thread_time()]
        timing, _ = context.ask(CompareTiming(*pair)), times.append(time.thread_time())
        pitch, _ = context.ask(ComparePitch(*pair)), times.append(time.thread_time())
        spent, seconds = spent + np.diff(times), seconds + (timing.source_seconds + timing.output_seconds) / 2
        lengths = timing.output_seconds / timing.source_seconds
        before, after = (context.ask(SummarisePitch(clip)).median_hz for clip in pair)
        medians = 12 * np.log2((after or np.nan) / before)
        figures = f"{timing.speech_ratio} | {lengths:.3f} | {pitch.semitones} | {medians:.2f}"
        print(f"| {row['path']} | {row['edit'][:32]} | {figures} |")
    print(f"CPU ms for a pair of 6 s clips (timing, pitch): {(spent / seconds * 6000).round(1)}")


def unasked_stress(tracker):
    """Real outputs that were to keep their words and manner, with each 0.4 s of the source taken as a word."""
    passes = []
    for row in corpus_rows("edits"):
        if row["task"] not in ("prosody", "speaker", "acoustic"):
            continue
        source, output = (corpus_clip(row[key]).at_16k for key in ("source_path", "path"))
        alignment, bench = align(source, output), edits.Bench(tracker)
        speech = speech_frames(alignment.source_bands)
        starts = [frame for frame in range(0, len(speech) - 20, 20) if speech[frame : frame + 20].mean() > 0.6]
        spans = np.add.outer(starts, [0, 20]) * FRAME_SECONDS
        words = [chr(ord("一") + start) for start in starts]
        bench.hears(source, words, spans.tolist())
        bench.hears(output, words, alignment.to_output(spans).tolist())
        passes += [bench.passes(source, output, [word], "".join(words), "zh") for word in words]
    print(f"Stretches of real outputs taken for stressed (corrected, official): {np.sum(passes, 0)} of {len(passes)}")


def reread(folder, tracker):
    """Plain readings of the corpus's English sentences by a speech synthesiser, each named as the recording is."""
    passes = []
    for row in corpus_rows("en"):
        if (path := folder / Path(row["path"]).name).exists():
            source, output, bench = corpus_clip(row["path"]).at_16k, decode(path).at_16k, edits.Bench(tracker)
            (words, spans), alignment = edits.word_spans(row), align(source, output)
            bench.hears(source, words, spans)
            bench.hears(output, words, [span and alignment.to_output(span).tolist() for span in spans])
            asked = [word for word, span in zip(words, spans, strict=True) if span and len(word) > 3]
            passes += [bench.passes(source, output, [word], " ".join(words)) for word in asked]
    print(f"Words of plain readings taken for stressed (corrected, official): {np.sum(passes, 0)} of {len(passes)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speakers", type=int, default=20, help="in each language")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tracker", default="dio")
    parser.add_argument("--readings", type=Path, help="a folder of the English sentences, read by a synthesiser")
    arguments = parser.parse_args()
    if arguments.readings:
        reread(arguments.readings, arguments.tracker)
    real_systems(arguments.tracker)
    unasked_stress(arguments.tracker)
    known_edits(arguments)
