from functools import cache

import numpy as np
import pytest

from sebench.audio import RATE, from_samples
from sebench.dsp.activity import HOP, envelope
from sebench.judges.asr.activity import ActivityJudge
from sebench.judges.asr.whisper import checking, decoding
from sebench.judges.asr.whisper.guards import Stretch
from sebench.judges.asr.whisper.recogniser import WhisperJudge
from sebench.judges.asr.whisper.spelling import Speller
from sebench.judges.asr.whisper.transcription import Wordless
from sebench.judges.asr.whisper.word_times import split_words
from sebench.judges.asr.windows import excerpt, windows
from sebench.questions.speech import DetectLanguage, Transcribe
from sebench.rules import content, preservation
from sebench.text.align import align
from sebench.text.locate import occurrences
from sebench.text.official import normalise
from sebench.text.said import officially_said, said
from tests import demo_speech
from tests.readings import STYLE, edit
from tests.support import needs_shared
from tools.demo import sounds
from tools.fixtures import damage
from tools.fixtures.checkpoints import published
from tools.fixtures.context import MemoryContext
from tools.fixtures.corpus import corpus_clip, corpus_rows

LANGUAGES = pytest.mark.parametrize("language", ["en", "zh"])


@cache
def judge(name="whisper-base", **settings):
    return WhisperJudge(published(name, **settings))


def transcribe(recogniser, samples, language, expected="", rival=""):
    context = MemoryContext({})
    return recogniser.measure(Transcribe(context.add(samples), language, expected, rival), context)


@pytest.fixture
def passes(monkeypatch):
    """How many tokens each of the decoder's passes has taken."""
    network, sizes = judge().network, []
    decode = network.decode
    monkeypatch.setattr(network, "decode", lambda *args: sizes.append(len(args[1])) or decode(*args))
    return sizes


@LANGUAGES
def test_a_draft_never_changes_a_free_reading(language):
    free, (text, samples) = judge(reading="free"), demo_speech.sentence(language)
    plain = transcribe(free, samples, language).text
    assert align(text, plain, language).errors < len(plain) / 3
    for draft in (text, plain, plain[: len(plain) // 2], demo_speech.sentence(language, 3)[0]):
        assert transcribe(free, samples, language, draft).text == plain


def test_the_unbiased_reading_is_the_free_one_and_costs_nothing_unless_the_draft_was_leant_on(passes):
    text, samples = demo_speech.sentence("en", 2)
    checked, free = (transcribe(one, samples, "en", text) for one in (judge(), judge(reading="free")))
    assert "twenty five" in checked.text and "25" in free.text
    assert normalise(officially_said(checked, "en"), "en") == normalise(free.text, "en")
    text, samples = demo_speech.sentence("en", 1)
    passes.clear()
    assert transcribe(judge(), samples, "en", text.upper()).unbiased is None
    assert len(passes) == 1


def leaning_on(monkeypatch, text, samples):
    """A reading that forgives any character."""
    monkeypatch.setattr(checking, "MARGIN", 50)
    monkeypatch.setattr(checking, "SUBSTITUTE_MARGIN", 60)
    return transcribe(judge(), samples, "zh", text)


def test_a_biased_character_gives_way_to_the_recognisers_own_with_no_second_reading(monkeypatch, passes):
    text, samples = demo_speech.sentence("zh", 0)
    heard = leaning_on(monkeypatch, text.replace("早", "晚"), samples)
    assert "明天晚上" in heard.text
    assert "".join(word.text for word in heard.unbiased).startswith("明天早上")
    assert sum(passes[1:]) <= 2  # a character has at most three tokens


def test_a_character_that_was_not_said_is_not_in_the_unbiased_reading(monkeypatch):
    text, samples = demo_speech.sentence("zh", 0)
    heard = leaning_on(monkeypatch, text.replace("一起", "都一起"), samples)
    assert "都" in heard.text
    assert len(heard.unbiased) == len(heard.words) - 1
    assert "都" not in [word.text for word in heard.unbiased]


def test_the_shortlist_changes_no_mandarin_reading_even_of_english(monkeypatch):
    text, speech = demo_speech.sentence("zh", 0)
    english = demo_speech.speech("en", 1)
    clips = [speech, demo_speech.speech("zh", 2), english, np.concatenate([speech[: len(speech) // 2], english])]
    network, rows = judge().network, []
    logits = network.logits
    monkeypatch.setattr(network, "logits", lambda hidden: rows.append(len(hidden)) or logits(hidden))
    shortlisted = [transcribe(judge(), clips[0], "zh", text).text]
    assert not rows
    shortlisted += [transcribe(judge(), clip, "zh", text).text for clip in clips[1:]]
    monkeypatch.setattr(network.shortlist, "holds", lambda tokens: False)
    assert shortlisted == [transcribe(judge(), clip, "zh", text).text for clip in clips]


def test_speech_that_another_recogniser_took_for_no_words_is_found():
    (text, speech), other = demo_speech.sentence("en", 0), demo_speech.speech("en", 3)
    laugh, repeated = damage.beside(speech, sounds.laugh()), speech[damage.point(speech, 0.7) :]
    for added, is_speech in ((other, True), (repeated, True), (laugh, False)):
        clip = from_samples(np.concatenate([speech, added]), RATE)
        _, transcription = judge().begin(clip, Transcribe(clip.id, "en", text))
        stretch = Stretch(range(len(speech) // HOP, len(clip.samples) // HOP), "the green gate", "", is_apart=True)
        assert transcription.finds_speech([Wordless(stretch, word_frames=15)], text) is is_speech


@LANGUAGES
def test_the_language_is_told_from_the_speech(language):
    context = MemoryContext({"asr-first": judge()})
    for index in range(4):
        assert context.ask(DetectLanguage(context.add(demo_speech.speech(language, index)))).language == language


def test_the_layer_means_of_a_clip_that_was_read_need_no_second_pass(monkeypatch):
    text, samples = demo_speech.sentence("en")
    clip = from_samples(samples, RATE)
    window = excerpt(samples, windows(envelope(samples), trim=True)[0], level=True)
    judge().read(clip, Transcribe(clip.id, "en", text))
    monkeypatch.setattr(judge().network, "encode", None)
    means = [states.mean(axis=0) for states in judge().network.layer_states(window, 3)]
    assert np.array_equal(judge().layer_means(clip)[:3], means)


@pytest.mark.parametrize("size", [1, 321, RATE * 3 // 2])
def test_thinned_layer_states_leave_out_every_other_position(size):
    whole, thinned = (judge().network.layer_states(demo_speech.speech("en", 0)[:size], 2, step)[-1] for step in (1, 2))
    assert thinned.shape == whole[::2].shape


def test_a_thinned_mean_state_is_far_nearer_the_whole_one_than_another_clips_is():
    def mean(index, step):
        return judge().network.layer_states(demo_speech.speech("en", index)[: RATE * 3 // 2], 2, step)[-1].mean(axis=0)

    assert np.linalg.norm(mean(0, 2) - mean(0, 1)) < np.linalg.norm(mean(1, 1) - mean(0, 1)) / 2


def test_punctuation_and_case_cost_no_pass(passes):
    text, samples = demo_speech.sentence("en", 0)
    assert align(text, transcribe(judge(), samples, "en", text).text, "en").errors == 0
    assert len(passes) == 1


def test_other_speech_is_heard_for_what_it_is_in_about_as_many_passes_as_with_no_draft(passes):
    text, samples = demo_speech.sentence("en", 1)
    transcribe(judge(), samples, "en")
    plain = len(passes)
    heard = transcribe(judge(), samples, "en", demo_speech.sentence("en", 3)[0]).text
    assert align(text, heard, "en").errors <= 2
    assert len(passes) - plain <= plain + 2


def test_a_wrong_word_in_the_draft_is_not_heard_and_the_draft_is_found_again(passes):
    text, samples = demo_speech.sentence("en", 1)
    heard = transcribe(judge(), samples, "en", text.replace("before", "among")).text
    assert "before" in heard
    assert len(passes) <= 6


def test_an_edit_site_is_weighed_evenly():
    text, samples = demo_speech.sentence("en", 1)
    other = text.replace("boxes", "chairs")
    done, undone = (transcribe(judge(), samples, "en", *texts) for texts in ((text, other), (other, text)))
    assert done.edit_odds == pytest.approx(-undone.edit_odds, abs=0.2)
    assert done.edit_odds > 5
    assert done.text == undone.text


def test_words_are_timed_in_the_whole_clip_whatever_its_level_and_leading_silence():
    text, name = demo_speech.sentence("en", 1)[0], "speaker_editing/en_am_michael_to_af_bella"
    samples = np.pad(demo_speech.clip(f"systems/good/{name}"), (3 * RATE, 0))
    heard, quiet = (transcribe(judge(), gain * samples, "en", text) for gain in (1, 1 / 16))
    assert heard == quiet  # a power of two rounds no sample
    # The poor system stops where the synthesiser began "rain", and adds 0.1 s of silence.
    rain = len(demo_speech.clip(f"systems/poor/{name}")) / RATE - 0.1
    assert heard.words[-2].start - 3 == pytest.approx(rain, abs=0.1)
    spoken = [damage.point(samples, share) / RATE for share in (0, 0.999)]
    assert [heard.words[0].start, heard.words[-1].end] == pytest.approx(spoken, abs=0.3)


def test_a_long_clip_is_heard_in_full_with_its_edit_in_a_later_window():
    texts, clips = zip(*(demo_speech.sentence("en", index) for index in range(5)), strict=True)
    text, samples = " ".join(texts), np.concatenate([np.pad(clip, (5 * RATE, 0)) for clip in clips])
    heard = transcribe(judge(), samples, "en", text, text.replace("slowly", "elephants"))
    assert heard.words[-1].end > len(samples) / RATE - 2 > 32
    assert align(text, said(heard, "en"), "en").errors < 0.1 * len(text.split())
    assert heard.edit_odds > 5


@pytest.mark.parametrize("size", [1, 300, RATE])
def test_silence_is_no_words_and_costs_no_pass(size, passes):
    assert transcribe(judge(), np.zeros(size), "en", "Hello there.").words == ()
    assert not passes


def looping_word(seconds):
    return np.resize(demo_speech.speech("en", 1)[-RATE * 3 // 4 :], seconds * RATE)  # "began"


def test_a_looping_word_is_counted_in_far_fewer_passes_by_drafting_the_loop(passes, monkeypatch):
    heard, drafted = transcribe(judge(), looping_word(25), "en", "The rain began."), len(passes)
    passes.clear()
    monkeypatch.setattr(decoding, "MAX_LOOP_TOKENS", 0)
    plain = transcribe(judge(), looping_word(25), "en", "The rain began.")
    assert min(len(heard.words), len(plain.words)) > 20
    assert drafted < len(passes) / 2


def test_mandarin_characters_are_timed_one_by_one_however_they_are_tokenised():
    speller = Speller(judge().network.vocabulary, "zh")
    words = split_words(speller.pieces(speller.draft("我们鏖战，好。").tokens), "zh")
    assert [word.text for word in words] == ["我", "们", "鏖", "战,", "好。"]
    assert [word.share for word in words[:3]] == [(0, 0.5), (0.5, 1), (0, 1)]
    assert len(words[2].tokens) > 1


def default_case(text, language, source, output, anchor=STYLE):
    chain = judge("whisper-small", chain=("asr-first",))
    context = MemoryContext({"asr-first": judge(), "asr-en": chain, "asr-zh": chain, "activity": ActivityJudge(None)})
    return context.case({"transcript": text, "language": language, "anchor": anchor}, source, output)


@pytest.mark.accept
@LANGUAGES
@pytest.mark.parametrize("kind", damage.DAMAGE)
def test_damaged_words_fail(language, kind):
    (text, speech), (_, other) = (demo_speech.sentence(language, index) for index in (0, 3))
    assert not preservation.corrected(default_case(text, language, speech, damage.DAMAGE[kind](speech, other))).passed


@pytest.mark.accept
@LANGUAGES
def test_other_sounds_beside_the_speech_do_not_count(language):
    text, speech = demo_speech.sentence(language)
    events = [damage.beside(speech, event) for event in demo_speech.events()]
    outputs = [np.concatenate([event, speech, event]) for event in events]
    outputs.append(damage.over_a_bed(speech, sounds.music(6)))
    outputs += [damage.in_a_room(speech, sounds.room(rt60)) for rt60 in (0.3, 0.8)]
    for output in outputs:
        verdict = preservation.corrected(default_case(text, language, speech, output))
        assert verdict.passed, verdict.reason


@pytest.mark.accept
@LANGUAGES
def test_music_a_laugh_or_a_cough_alone_is_no_speech(language):
    text, speech = demo_speech.sentence(language)
    for sound in (sounds.music(6) / 10, sounds.laugh() / 10, sounds.cough() / 10):
        case = default_case(text, language, speech, sound)
        assert not preservation.speech(case).passed, preservation.heard(case)


@pytest.mark.accept
@pytest.mark.parametrize(("pause", "seconds"), [(0, 3), (30, 10), (0, 40)])
def test_a_word_that_loops_after_the_sentence_fails(pause, seconds):
    text, speech = demo_speech.sentence("en", 1)
    output = np.concatenate([speech, np.zeros(pause * RATE), looping_word(seconds)])
    assert not preservation.corrected(default_case(text, "en", speech, output)).passed


@pytest.mark.accept
@LANGUAGES
def test_a_scrap_of_another_voice_before_the_sentence_fails(language):
    (text, speech), other = demo_speech.sentence(language, 1), demo_speech.speech(language, 3)
    end = damage.point(other, 0.999)
    output = np.concatenate([other[end - len(speech) // 4 : end], speech])
    assert not preservation.corrected(default_case(text, language, speech, output)).passed


@pytest.mark.accept
@pytest.mark.parametrize(("language", "index", "word"), [("en", 0, "told"), ("zh", 0, "一起")])
def test_silence_or_noise_is_no_word(language, index, word):
    text, speech = demo_speech.sentence(language, index)
    [(start, end)] = occurrences(word, text, transcribe(judge(), speech, language, text), language)
    before, spoken, after = np.split(speech, [int(start * RATE), int(end * RATE)])
    noise = np.random.default_rng(0).normal(0, speech.std(), len(spoken))
    for fill in (spoken, 0 * spoken, noise):
        source, output = np.concatenate([before, after]), np.concatenate([before, fill, after])
        case = default_case(text.replace(word, ""), language, source, output, edit("insert", text, new=word))
        assert content.corrected(case, case.sample.content).passed is (fill is spoken)
        assert content.official(case, case.sample.content).passed is (fill is spoken)


@needs_shared
@pytest.mark.accept
def test_real_systems_edits_are_credited_and_their_sources_are_not():
    for row in corpus_rows("edits"):
        if row["task"] == "content" and not row.get("doubtful"):
            source, anchor = corpus_clip(row["source_path"]), edit("replace", row["target_text"])
            for output, passed in ((corpus_clip(row["path"]), True), (source, False)):
                case = default_case(row["original_text"], row["language"], source, output, anchor)
                assert content.corrected(case, case.sample.content).passed is passed, row["path"]
