from dataclasses import replace

import numpy as np
import pytest

from sebench.audio import RATE, from_samples
from sebench.errors import JudgeUnavailableError
from sebench.judges.acoustic.dnsmos import DnsmosJudge
from sebench.judges.acoustic.reverb import ReverbJudge
from sebench.judges.acoustic.tagger import TaggerJudge, _during_speech
from sebench.questions.acoustics import Deconvolution, FindRemoval, Quality, Removal, Room, Scene
from sebench.rules import enhancement
from tests import demo_speech
from tests.small_models import write_tagger
from tests.support import needs_shared
from tools.fixtures import sounds
from tools.fixtures.context import MemoryContext, by_kind
from tools.fixtures.corpus import corpus_clip, corpus_rows

ENHANCE = {"subtask": "enhancement"}
BATHROOM, SMALL_ROOM, HALL = (
    {"subtask": "env_transfer", "env_type": "reverb", "rt60_target_range": limits}
    for limits in ([0.05, 0.18], [0.2, 0.4], [0.8, 1.5])
)
OUTDOOR, CROWD, MUSIC = (
    {"subtask": "env_transfer", "env_type": "noise", "env_subtype": name} for name in ("outdoor", "crowd", "music")
)


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    tagger = TaggerJudge(write_tagger(tmp_path_factory.mktemp("tagger")))
    return MemoryContext({"dnsmos": DnsmosJudge(sounds.DNSMOS), "tagger": tagger, "reverb": ReverbJudge(None)})


@pytest.fixture(scope="module", params=["en", "zh"])
def speech(request):
    return np.concatenate([demo_speech.speech(request.param, index) for index in (0, 3)])


def case_of(context, anchor, source, output):
    case = context.case({"transcript": "words", "anchor": {"type": "acoustic", **anchor}}, source, output)
    return case, case.sample.edits[0]


def verdicts(*arguments):
    """Official, then corrected."""
    return by_kind.official(*case_of(*arguments)).passed, passes(*arguments)


def passes(*arguments):
    return by_kind.corrected(*case_of(*arguments)).passed


def answered(anchor, answer):
    """A case whose questions go to `answer(question, is_about_the_output)`."""
    case, anchor = case_of(MemoryContext({}), anchor, np.zeros(9), np.ones(9))
    return replace(case, ask=lambda question: answer(question, getattr(question, "audio", "") == case.output)), anchor


@pytest.mark.parametrize(("anchor", "rt60"), [(BATHROOM, 0.12), (SMALL_ROOM, 0.3), (HALL, 1.1)])
def test_a_right_room_is_credited_though_the_official_estimate_misses_it(context, speech, anchor, rt60):
    wet = sounds.in_room(speech, sounds.impulse_response(rt60))
    assert verdicts(context, anchor, speech, wet) == (False, True)
    assert not any(passes(context, other, speech, wet) for other in (BATHROOM, SMALL_ROOM, HALL) if other != anchor)


def test_dry_faster_speech_is_a_hall_only_officially(context):
    clips = [demo_speech.speech(language, index) for language in ("en", "zh") for index in range(4)]
    faster = [np.interp(np.arange(0, len(clip), 1.2), np.arange(len(clip)), clip) for clip in clips]
    dry = [verdicts(context, HALL, *pair) for pair in zip(clips, faster, strict=True)]
    assert (True, False) in dry
    assert not any(corrected for _, corrected in dry)
    hall = sounds.impulse_response(1.1)
    wet = [verdicts(context, HALL, clip, sounds.in_room(fast, hall)) for clip, fast in zip(clips, faster, strict=True)]
    assert (False, True) in wet
    assert all(corrected for _, corrected in wet)


def test_a_silent_output_fails_where_the_official_rule_drops_it(context, speech):
    assert verdicts(context, BATHROOM, speech, speech * 0) == (None, False)


def test_a_degenerate_output_fails_only_its_own_row(context, speech):
    noisy = sounds.with_noise(speech, sounds.hiss(RATE), 10)
    assert passes(context, ENHANCE, noisy, np.zeros(1)) is False
    assert verdicts(context, ENHANCE, noisy, speech) == (True, True)


@pytest.mark.parametrize("anchor", [ENHANCE, HALL, MUSIC])
@pytest.mark.parametrize("rule", [by_kind.official, by_kind.corrected])
def test_a_judges_failure_is_never_swallowed(anchor, rule):
    def unavailable(*_):
        raise JudgeUnavailableError("no model")

    with pytest.raises(JudgeUnavailableError):
        rule(*answered(anchor, unavailable))


def test_a_gain_of_a_ten_thousandth_passes_only_officially():
    def answer(question, output):
        return (
            Removal(7000, 3.0, 1.0) if isinstance(question, FindRemoval) else Quality(3, *[2.0001 if output else 2] * 2)
        )

    assert by_kind.official(*answered(ENHANCE, answer)).passed
    assert not by_kind.corrected(*answered(ENHANCE, answer)).passed
    assert not by_kind.official(*answered(ENHANCE, lambda _, output: Quality(3, 2, 2 + output))).passed


def test_a_padded_copy_passes_only_officially(context, speech):
    noisy = sounds.with_noise(speech, sounds.hiss(RATE), 10)
    assert verdicts(context, ENHANCE, noisy, np.pad(noisy, (0, RATE // 2)) / 4) == (True, False)


@pytest.mark.accept
def test_what_follows_15_seconds_counts_except_officially(context):
    clean = demo_speech.long_speech(28)
    noisy, drowned = (sounds.with_noise(clean, sounds.hiss(len(clean)), snr) / 2 for snr in (20, -5))
    cut = round(15.1 * RATE)
    better = (noisy + clean / 2) / 2
    assert verdicts(context, ENHANCE, noisy, np.concatenate([better[:cut], drowned[cut:]])) == (True, False)
    assert verdicts(context, ENHANCE, noisy, np.concatenate([noisy[:cut], clean[cut:] / 2])) == (False, True)


def test_dereverberation_passes_however_it_is_saved_and_no_copy_does(context, speech):
    wet = sounds.in_room(speech, sounds.impulse_response(0.8))
    assert passes(context, ENHANCE, wet, sounds.quieter(sounds.through_mp3(speech)))
    copies = [sounds.quieter(wet), np.pad(wet, (500, 0)), sounds.through_rate(wet, 8000), sounds.through_mp3(wet)]
    assert not any(passes(context, ENHANCE, wet, copy) for copy in copies)


def test_resynthesis_is_no_bathroom_but_a_bathroom_shows_through_it(context, speech):
    respoken = sounds.vocoded(speech, speed=0.9, pitch=1.3, formants=1.1)
    assert not passes(context, BATHROOM, speech, respoken)
    assert passes(context, BATHROOM, speech, sounds.in_room(respoken, sounds.impulse_response(0.1)))


def test_voice_conversions_are_dry_until_a_room_is_added(context):
    for name in ("en_af_heart_to_am_puck", "zh_zm_yunyang_to_zf_xiaoyi"):
        source = demo_speech.clip(f"data/speaker_editing/audio/source/{name}")
        assert_dry_until_a_room_is_added(context, source, demo_speech.clip(f"systems/good/speaker_editing/{name}"))


@needs_shared
def test_real_denoisers_pass_and_real_conversions_are_dry(context):
    rows = corpus_rows("edits")
    for system in ("DeepFilterNet2", "Ming-UniAudio"):
        (row,) = [row for row in rows if system in row["system"] and "noise" in row["edit"]]
        assert passes(context, ENHANCE, corpus_clip(row["source_path"]), corpus_clip(row["path"])), system
    conversions = [row for row in rows if row["task"] == "speaker"]
    assert conversions
    for row in conversions:
        assert_dry_until_a_room_is_added(context, sounds.speech(row["source_path"]), sounds.speech(row["path"]))


def assert_dry_until_a_room_is_added(context, source, converted):
    for anchor, rt60 in ((BATHROOM, 0.1), (SMALL_ROOM, 0.3), (HALL, 1.1)):
        assert not passes(context, anchor, source, converted)
        assert passes(context, anchor, source, sounds.in_room(converted, sounds.impulse_response(rt60)))


@pytest.mark.parametrize(("rt60", "passed"), [(0.1599, False), (0.1601, True), (0.4799, True), (0.4801, False)])
def test_the_range_is_widened_by_a_fifth(rt60, passed):
    assert by_kind.official(*answered(SMALL_ROOM, lambda *_: Deconvolution(rt60))).passed is passed


@pytest.mark.parametrize(
    ("room", "rt60"),
    [
        (Room(rt60=0.06, explained=0.3, ripple=0.1, ripple_rt60=0.35), None),  # a vocoder's blur
        (Room(rt60=0.3, explained=0.12, ripple=1.0, ripple_rt60=0.35), None),  # another take
        (Room(rt60=0.12, explained=0.12, ripple=0.4, ripple_rt60=0.35), 0.12),  # a bathroom, then a vocoder
        (Room(rt60=0.4, explained=0.05, ripple=8.0, ripple_rt60=0.11), 0.11),  # another take, in a bathroom
        (Room(rt60=0.3, explained=0.12, ripple=4.0, ripple_rt60=0.15), 0.3),
        (Room(rt60=1.1, explained=0.5, ripple=2.5, ripple_rt60=0.2), 1.1),
    ],
)
def test_a_room_needs_a_clear_tail_or_a_ripple(room, rt60):
    verdict = by_kind.corrected(*answered(BATHROOM, lambda *_: room))
    fitted = verdict.measures.get("rt60_fitted")
    assert (fitted and fitted.value) == rt60
    assert verdict.passed is (rt60 in (0.11, 0.12))


@needs_shared
def test_added_music_is_music_and_nothing_else():
    context, speech = MemoryContext({"tagger": TaggerJudge(sounds.TAGGER)}), sounds.speech("en/61-70968-0009.flac")
    mixed = sounds.with_noise(speech, sounds.speech("backgrounds/music_vibe-ace.flac"), 0)
    assert verdicts(context, MUSIC, speech, mixed) == (True, True)
    assert passes(context, MUSIC, speech, sounds.quieter(sounds.through_mp3(mixed), 30))
    assert verdicts(context, CROWD, speech, mixed) == verdicts(context, MUSIC, mixed, mixed) == (False, False)
    assert verdicts(context, MUSIC, speech, speech) == (False, False)


@pytest.mark.parametrize(
    ("anchor", "before", "after", "reason"),
    [
        (CROWD, (0, 0.07, 0), (0, 0.1, 0), "is heard as crowd (0.10)."),
        (CROWD, (0, 0, 0), (0, 0.0999, 0), "it scores 0.0999"),
        (CROWD, (0, 0.48, 0), (0, 0.5, 0), "the source already has 0.48"),
        (MUSIC, (0, 0, 0), (0.4, 0, 0.4), "heard as outdoor (0.40), not music"),
        (OUTDOOR, (0, 0, 0), (0.4, 0, 0.4), "is heard as outdoor (0.40)."),
    ],
)
def test_background_thresholds_and_ties(anchor, before, after, reason):
    def answer(_, output):
        return Scene(dict(zip(("outdoor", "crowd", "music"), after if output else before, strict=True)), ())

    verdict = by_kind.official(*answered(anchor, answer))
    assert reason in verdict.reason
    assert verdict.passed is reason.endswith(").")


def test_turning_down_the_pauses_removes_nothing_from_under_the_speech(context, speech):
    noisy = sounds.with_noise(speech, sounds.hiss(len(speech)), 5)
    level = np.sqrt(np.convolve(speech**2, np.ones(320), "same"))
    for gain in level > level.max() / 10, np.minimum(level / level.mean(), 1):
        verdict = by_kind.corrected(*case_of(context, ENHANCE, noisy, noisy * gain))
        assert verdict.passed is False and verdict.measures["removed_under_speech"].missed_bound
    assert passes(context, ENHANCE, noisy, sounds.with_noise(speech, sounds.hiss(len(speech)), 15))


def test_only_what_lies_under_the_speech_is_tagged_as_such(speech):
    def heard(output):
        """The power of the tone, which the speech lacks."""
        kept = _during_speech(*(from_samples(clip, RATE) for clip in (speech, output)))
        assert len(kept) > len(speech) / 2
        return np.abs(np.fft.rfft(kept, 16 * RATE)[16 * 6900 : 16 * 7000]).max()

    beat = sounds.hiss(2 * RATE) + np.sin(2 * np.pi * 6950 * np.arange(2 * RATE) / RATE)
    beat, middle = beat * speech.std() / 2, len(demo_speech.speech("en"))
    under = heard(speech + np.resize(beat, len(speech)))
    for output in np.r_[beat, speech], np.r_[speech, beat], np.insert(speech, middle, beat):
        assert heard(output) < under / 10


@needs_shared
def test_music_beside_the_speech_is_no_background():
    speech = demo_speech.speech()
    context, music = (
        MemoryContext({"tagger": TaggerJudge(sounds.TAGGER)}),
        sounds.speech("backgrounds/music_vibe-ace.flac"),
    )
    assert passes(context, MUSIC, speech, sounds.with_noise(speech, music, 5))
    alone = music[: 3 * RATE] * speech.std() / music.std()
    for output in np.r_[alone, speech], np.r_[speech, alone]:
        assert verdicts(context, MUSIC, speech, output) == (True, False)


@needs_shared
def test_removing_birdsong_counts_under_the_speech(context):
    birds = sounds.speech("backgrounds/outdoor_birds.flac")
    for row in corpus_rows("en")[:60:12]:
        clean = sounds.speech(row["path"])
        removal = context.ask(FindRemoval(context.add(sounds.with_noise(clean, birds, 5)), context.add(clean)))
        assert removal.under_speech_db >= enhancement.LEAST_UNDER_SPEECH_DB
