"""Seeded runs of any size, with invented rows and results and no audio."""

import hashlib
import random
from pathlib import Path

from msgspec import structs

from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.speecheditbench.published import RELEASE_ROWS
from sebench.questions.question import Measure
from sebench.run.folder import write_run
from sebench.run.records import (
    ComponentResult,
    DatasetRow,
    OfficialResult,
    Run,
    RunInfo,
    SampleFiles,
    SampleResult,
    Setup,
)
from sebench.run.summary import rows_hash, summarise

HOSTILE = "=1+1 <script>alert(1)</script> [bold] 50% & _x_ \\input{x} | ~^$# \x1b[31m\x07 中文"
JUDGES = {"asr-en": "whisper-small@1a2b3c4d", "asr-zh": "whisper-small@1a2b3c4d", "speaker": "campplus@5e6f7a8b"}
JUDGED = ("emotion", "style", "paralinguistic")
BUILTIN = ("angry", "happy")
FREE_ASPECTS = {
    "speaker": ("voice", "pace", "pitch"),
    "emotion": ("pace", "pitch"),
    "style": ("pace", "pitch"),
    "prosody": ("pitch",),
    "acoustic": ("sound",),
}
WORDS = {
    "en": "the river ran past an old mill where children waited for morning light and quiet boats".split(),  # noqa: SIM905
    "zh": list("今天早上河边的孩子们在等小船和阳光"),
}
CORPORA = {"en": ("libritts_test_clean", "iemocap"), "zh": ("aishell3_test", "wenetspeech_test_net")}
COMBINATIONS = ("content+speaker", "content+emotion", "prosody+acoustic", "content+speaker+acoustic")


def made_up_run(folder=None, size=200, *, name=None, seed=0, skill=0.7, **options):
    """A Run, written to `folder` if one is given.

    The rows depend on `size` alone, so runs of one size can be compared; 4,700 gives the release's count for each task.
    `seed` and `skill` decide the results. Options: `missing` (share of absent outputs), `language_model` (False leaves
    its verdicts unscored), `text` (added to each transcript, instruction, rationale and corpus), `tasks`, `languages`,
    `judges`, `dataset` (its name), `care` (the chance that an aspect is kept), `speaker_model` (False leaves the voice
    unscored), `builtin` (the built-in judge, which knows only angry and happy).
    """
    rng, text = random.Random(seed), options.get("text", "")
    judged = BUILTIN if options.get("builtin") else options.get("language_model", True)
    entries = [
        _entry(task, number, text)
        for task in options.get("tasks", RELEASE_ROWS)
        for number in range(max(2, round(size * RELEASE_ROWS[task] / 4700)))
    ]
    entries = [entry for entry in entries if entry.row["language"] in options.get("languages", ("en", "zh"))]
    samples = [
        _missing(entry.row) if rng.random() < options.get("missing", 0.02) else _result(entry, rng, skill, judged, text)
        for entry in entries
    ]
    care, speaker_model = options.get("care", 0.9), options.get("speaker_model", True)
    samples = [_with_kept(*row, seed, care, speaker_model) for row in zip(samples, entries, strict=True)]
    own_judges = {"llm": "made-up-judge@9c0d1e2f"} if judged else {}
    judges = options.get("judges", JUDGES | ({"emotion": "builtin@3a4b5c6d"} if judged == BUILTIN else own_judges))
    setup = Setup(options.get("dataset", "custom"), rows_hash(entries), "all", 1, judges)
    path = Path(folder or "made-up")
    info = RunInfo(
        name=name or path.name,
        rules="corrected",
        profile="laptop",
        outputs="outputs",
        data="data",
        started="2027-01-04T08:00:00+00:00",
        seconds=1.0,
        jobs=1,
        versions={},
        processor="made up",
        measured={},
        language_model={},
        differs_from_paper={"asr-en": "Whisper large-v3"},
        notes=[] if judged else ["No judgments are stored. Add --live to ask for them."],
        files={s.key: SampleFiles(e.row["audio_path"]) for s, e in zip(samples, entries, strict=True)},
    )
    run = Run(path, summarise(samples, entries, setup, {}), samples, entries, info)
    if folder:
        write_run(run)
    return run


def _hash(text):
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _entry(task, number, text):
    kind, language = task.removesuffix("_editing"), ("en", "zh")[number % 2]
    source = f"{task}-{language}-{number // 6}"  # three rows share each source
    words = random.Random(source).sample(WORDS[language], 12)
    rng, sample_id = random.Random(f"{task}{number}"), f"{kind}_{language}_{number:05}"
    row = {
        "sample_id": sample_id,
        "task": task,
        "audio_path": f"data/{task}/audio/{sample_id}.wav",
        "instruction": f"Make the {kind} edit.{text}",
        "transcript": text + _spoken(words, language),
        "language": language,
        "source_dataset": text + rng.choice(CORPORA[language]),
    }
    if kind == "compositional":
        kinds = (combination := COMBINATIONS[number // 2 % len(COMBINATIONS)]).split("+")
        parts = [{"component_type": part, "anchor": _anchor(part, words, row, rng, text)} for part in kinds]
        row |= {"difficulty": "two_way" if len(kinds) == 2 else "three_way", "combo_type": combination}
        return DatasetRow(row | {"components": parts}, _hash(source))
    extra = {"subset": rng.choice(("standard", "challenging"))} if kind == "emotion" else {}
    return DatasetRow(row | extra | {"anchor": _anchor(kind, words, row, rng, text)}, _hash(source))


def _spoken(words, language):
    return (" " if language == "en" else "").join(words)


def _anchor(kind, words, row, rng, text):
    new = "harbour" if row["language"] == "en" else "山"
    anchors = {
        "content": {
            "edit_type": "replace",
            "transcript_original": row["transcript"],
            "transcript_target": text + _spoken([*words[:3], new, *words[4:]], row["language"]),
            "edit_original": words[3],
            "edit_target": new,
        },
        "speaker": {"reference_wav": "data/speaker_editing/audio/reference.wav", "target_speaker": "p225"},
        "emotion": {"source_emotion": "neutral", "target_emotion": rng.choice(("angry", "happy", "sad"))},
        "style": {"target_style": rng.choice(("intimate", "dramatic"))},
        "prosody": {"prosody_type": "pitch", "direction": "higher"},
        "paralinguistic": {"operation": "add", "event": rng.choice(("laugh", "cough"))},
        "acoustic": {"subtask": "env_transfer", "env_type": "noise", "env_subtype": rng.choice(("crowd", "music"))},
    }
    return {"type": kind} | anchors[kind]


def _measures(anchor, passed, rng, text):
    def gate(threshold):
        return Measure(
            round(threshold * (rng.uniform(1.01, 1.8) if passed else rng.uniform(0, 0.99)), 4), low=threshold
        )

    rationale = {"judge_rationale": Measure(f"The voice is {'clear' if passed else 'flat'}.{text}")}
    return {
        "content": {"edit_success": Measure(passed, rules="official")},
        "speaker": {"speaker_similarity": gate(0.5)},
        "emotion": {"predicted_emotion": Measure(anchor.get("target_emotion") if passed else "neutral"), **rationale},
        "style": {"target_style_score": Measure(3 if passed else rng.randrange(3), low=3), **rationale},
        "prosody": {"shift_semitone": gate(0.3)},
        "paralinguistic": {"predicted_score": Measure(2 if passed else 0, low=2), **rationale},
        "acoustic": {"target_scene_score": gate(0.1)},
    }[anchor["type"]]


def _component(anchor, rng, skill, judged, text):
    kind = anchor["type"]
    if kind in JUDGED and not (anchor.get("target_emotion") in BUILTIN if judged == BUILTIN else judged):
        return ComponentResult(kind, None, None, "No judgment is stored.", "No judgment is stored.", {})
    passed = rng.random() < skill
    official = passed if kind in JUDGED or rng.random() < 0.9 else not passed
    reasons = (f"The {kind} edit was {'made' if verdict else 'not made'}." for verdict in (passed, official))
    return ComponentResult(kind, passed, official, *reasons, _measures(anchor, passed, rng, text))


def _all(verdicts):
    return False if False in verdicts else None if None in verdicts else True


def _result(entry, rng, skill, judged, text):
    row = entry.row
    anchors = [part["anchor"] for part in row.get("components", [row])]
    ease = random.Random(entry.source_hash).uniform(-0.25, 0.25)
    parts = [_component(anchor, rng, skill + ease, judged, text) for anchor in anchors]
    content = next((part for part in parts if part.component_type == "content"), None)
    heard = anchors[0]["transcript_target"] if content and content.target else row["transcript"]
    kept = rng.random() < (1 + skill) / 2
    if not kept:
        heard = heard.rsplit(" ", 3)[0] + " again" if row["language"] == "en" else heard[:-3] + "了"
    error = 0.0 if kept else round(rng.uniform(0.101, 0.4), 4)
    measures = {"content_preservation_error": Measure(error, high=0.1)}
    target, official = _all([part.target for part in parts]), _all([part.official for part in parts])
    theirs = (
        OfficialResult(official, None, official) if content else OfficialResult(official, kept, _all([official, kept]))
    )
    damage = [] if kept else [f"{error:.0%} of the words are wrong."]
    reasons = [part.reason for part in parts if part.target is False] + damage
    official_reasons = [part.official_reason for part in parts if part.official is False] + damage * (not content)
    return SampleResult(
        row["sample_id"],
        row["task"],
        row["language"],
        "unscored" if target is None else "scored",
        target,
        kept,
        _all([target, kept]),
        theirs,
        _hash(f"{row['sample_id']}{rng.random()}"),
        heard,
        " ".join(reasons or dict.fromkeys(part.reason for part in parts)),
        " ".join(official_reasons or dict.fromkeys(part.official_reason for part in parts)),
        measures if "components" in row else parts[0].measures | measures,
        tuple(name for name in ("target", "joint") if getattr(theirs, name) is None),
        tuple(parts) if "components" in row else (),
    )


def _with_kept(sample, entry, seed, care, speaker_model):
    """From a generator of its own, so that `care` moves no other verdict."""
    rng = random.Random(f"{seed}{sample.sample_id}")
    kinds = [part["anchor"]["type"] for part in entry.row.get("components", [entry.row])]
    aspects = [aspect for aspect in ASPECTS if not any(aspect in FREE_ASPECTS.get(kind, ()) for kind in kinds)]
    if sample.status == "missing":
        kept, reasons = dict.fromkeys(aspects, False), dict.fromkeys(aspects, sample.reason)
        return structs.replace(sample, precise=False, kept=kept, kept_reasons=reasons, reward=0.0)
    errors = round(12 * sample.measures["content_preservation_error"].value)
    kept, reasons, measures = {}, {}, {"word_errors": Measure(errors), "words": Measure(12)}
    for aspect in aspects:
        if aspect == "voice" and not speaker_model:
            kept[aspect], reasons[aspect] = None, "No verdict, for want of the speaker judge."
            continue
        kept[aspect] = rng.random() < care
        reasons[aspect] = f"The {aspect} {'was kept' if kept[aspect] else 'is not that of the source'}."
        off = rng.uniform(0, 0.5) if kept[aspect] else rng.uniform(1.01, 2)  # 1 is the threshold
        name, measure = {
            "voice": ("voice_similarity", Measure(round(0.9 - 0.4 * off, 4), low=0.5)),
            "pace": ("pace_ratio", Measure(round(1 + 0.1 * off, 4), 0.9, 1.1)),
            "pitch": ("pitch_shift", Measure(round(-off, 4), -1, 1, "st")),
            "sound": ("noise_added", Measure(round(3 * off, 4), high=3, unit="dB")),
        }[aspect]
        measures[name] = structs.replace(measure, check=aspect)
    precise = _all([sample.joint, *kept.values()])
    reward = None if None in (sample.target, *kept.values()) else float(precise)
    found = {"precise": precise, "kept": kept, "kept_reasons": reasons, "reward": reward}
    return structs.replace(sample, measures=sample.measures | measures, **found)


def _missing(row):
    reasons = "The output is missing.", "The official code leaves the sample out of its totals."
    parts = tuple(ComponentResult(p["component_type"], False, None, *reasons, {}) for p in row.get("components", ()))
    identity = row["sample_id"], row["task"], row["language"]
    nothing = OfficialResult(None, None, None)
    return SampleResult(*identity, "missing", False, False, False, nothing, None, None, *reasons, {}, (), parts)
