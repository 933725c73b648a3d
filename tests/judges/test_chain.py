from functools import cache

import numpy as np
import pytest

from sebench.audio import RATE
from sebench.dsp.activity import HOP
from sebench.errors import JudgeUnavailableError, SebenchError
from sebench.judges.asr.chain import has_no_slip, in_order, is_clear, is_settled
from sebench.judges.asr.whisper.recogniser import WhisperJudge
from sebench.judges.asr.whisper.transcription import Transcription
from sebench.judges.judge import Model
from sebench.models.profiles import choose_roles, load_profile
from sebench.questions.speech import Doubt, Transcribe, Word
from tests import demo_speech
from tests.readings import reading
from tools.demo import sounds
from tools.fixtures import damage
from tools.fixtures.checkpoints import published
from tools.fixtures.context import MemoryContext, local_judges, model_files

TEXT = "one cat and her kitten sat down by the door"
EDITED = TEXT.replace("kitten", "puppy")
OTHER_WORDS = "one dog and his puppy sat down by the gate"


@pytest.mark.parametrize(
    ("heard", "clear"),
    [
        (reading(TEXT), True),
        (reading(TEXT, doubts=(Doubt(1, 1, -2),)), True),
        (reading(TEXT, doubts=(Doubt(1, 1, -2), Doubt(4, 1, -2))), False),
        (reading(TEXT, wordless_seconds=0.6), False),
        (reading(TEXT.replace("cat", "cut")), True),
        (reading(TEXT.replace("cat", "cut"), doubts=(Doubt(1, 1, -2),)), True),
        (reading(TEXT.replace("cat", "cut"), doubts=(Doubt(4, 1, -2),)), False),
        (reading(TEXT.replace("cat ", "")), False),
        (reading(TEXT.replace("cat", "cat cat")), False),
        (reading(TEXT.replace("cat and", "cut on")), False),
        (reading(OTHER_WORDS), True),
        (reading(OTHER_WORDS, doubts=(Doubt(1, 0, -1), Doubt(4, 0, -1))), False),
        (reading("one cat and her kitten sat"), True),
        (reading("one cat and her kitten sat", doubts=(Doubt(1, 0, -2), Doubt(4, 0, -2))), False),
        (reading(TEXT, skipped=(Word("xxx", 5, 5),) * 2), False),
        (reading(TEXT, skipped=(Word("xxx", 5, 5),) * 8), True),
        (reading("quite another thing was said here at some length"), True),
        (reading(""), False),
    ],
)
def test_only_whole_words_and_gross_damage_are_clear(heard, clear):
    assert is_clear(heard, Transcribe("x", "en", TEXT)) is clear


@pytest.mark.parametrize(
    ("heard", "clear"),
    [
        (reading(EDITED, edit_odds=15), True),
        (reading(EDITED, edit_odds=6), False),
        (reading(EDITED, edit_odds=15, doubts=(Doubt(4, 0, -1),)), False),
        (reading(TEXT, edit_odds=-15), True),
        (reading(TEXT, edit_odds=-2), False),
        (reading(TEXT.replace("kitten", "poppy"), edit_odds=15), False),
        (reading(TEXT.replace("kitten", "mitten"), edit_odds=-15), True),
        (reading(TEXT.replace("kitten", "mitten"), edit_odds=-2), False),
    ],
)
def test_an_edit_site_is_clear_only_with_wide_odds_and_no_doubt(heard, clear):
    question = Transcribe("x", "en", EDITED, TEXT)
    assert (is_clear(heard, question), is_settled(heard, question)) == (clear, clear)


def test_a_long_clip_may_have_a_slip_and_is_broken_by_a_lost_passage():
    words = [f"{TEXT} {name}" for name in ("red", "blue", "green", "black", "white", "brown")]
    question, doubts = Transcribe("x", "en", " ".join(words)), tuple(Doubt(index, 0, -2) for index in range(20))
    assert is_clear(reading(question.expected.replace("blue", "glue")), question)
    assert not is_clear(reading(question.expected.replace("cat", "cut")), question)
    assert is_clear(reading(" ".join([*words[:4], *["mumble"] * 22]), doubts=doubts), question)


def test_wordless_sound_is_clear_only_if_all_that_it_could_hide_would_pass():
    text = " ".join([TEXT] * 3)
    brief, longer = (reading(text, wordless_seconds=seconds, edit_odds=15) for seconds in (0.5, 1))
    assert is_clear(brief, Transcribe("x", "en", text))
    assert not is_clear(longer, Transcribe("x", "en", text))
    assert not has_no_slip(brief, Transcribe("x", "en", text))
    edit = Transcribe("x", "en", text, f"{text} again")
    assert is_clear(reading(text, edit_odds=15), edit)
    assert not is_clear(brief, edit)


@pytest.mark.parametrize(
    ("heard", "none"),
    [
        (reading(TEXT), True),
        (reading("quite another thing was said here at some length"), True),
        (reading(TEXT, doubts=(Doubt(1, 1, -2), Doubt(4, 1, -2))), False),
        (reading("quite another thing was said", doubts=(Doubt(1, 0, -2), Doubt(4, 0, -2))), False),
        (reading(TEXT.replace("cat", "cut")), False),
        (reading(OTHER_WORDS), False),
        (reading(""), False),
    ],
)
def test_a_source_has_no_slip_if_it_plainly_says_its_text_or_quite_another(heard, none):
    assert has_no_slip(heard, Transcribe("x", "en", TEXT)) is none


def test_with_no_expected_text_the_first_recogniser_settles_nothing():
    assert not is_clear(reading(TEXT), Transcribe("x", "en"))


@cache
def base():
    return WhisperJudge(published("whisper-base"))


def test_a_later_model_is_loaded_only_when_needed_and_never_passed_over(tmp_path):
    absent = WhisperJudge(Model("absent", tmp_path, "0", {"chain": ("asr-first",)}))
    context, (text, samples) = MemoryContext({"asr-first": base(), "asr-en": absent}), demo_speech.sentence("en")
    assert context.ask(Transcribe(context.add(samples), "en", text)).recogniser == "whisper-base"
    with pytest.raises(JudgeUnavailableError, match=r"config\.json"):
        context.ask(Transcribe(context.add(samples), "en", text.replace("green", "large green")))


def test_the_last_recogniser_is_asked_only_where_a_fault_could_be_mishearing():
    first = WhisperJudge(published("whisper-tiny", chain=("asr-last",)))
    context, (text, samples) = MemoryContext({"asr-en": first, "asr-last": base()}), demo_speech.sentence("en")
    drafts = text, text.replace("green", "purple")
    heard = [context.ask(Transcribe(context.add(samples), "en", draft)).recogniser for draft in drafts]
    assert heard == ["whisper-tiny", "whisper-base"]


def test_a_question_may_name_its_recogniser():
    chain = WhisperJudge(published("whisper-tiny", chain=("asr-first",)))
    context, (text, samples) = MemoryContext({"asr-first": base(), "asr-en": chain}), demo_speech.sentence("en")
    slipped = text.replace("green", "purple")

    def answering(name, *texts):
        return context.ask(Transcribe(context.add(samples), "en", *texts, recogniser=name)).recogniser

    for name in ("whisper-base", "whisper-tiny"):
        assert answering(name, slipped) == answering(name, text, slipped) == name
        assert answering(name, text) == "whisper-base"


@pytest.mark.parametrize(("is_speech", "name"), [(False, "whisper-base"), (True, "whisper-tiny")])
def test_wordless_sound_is_heard_again_alone_and_only_speech_there_passes_the_clip_on(is_speech, name, monkeypatch):
    chain, asked = WhisperJudge(published("whisper-tiny", chain=("asr-first",))), []
    monkeypatch.setattr(Transcription, "finds_speech", lambda _, wordless, text: asked.extend(wordless) or is_speech)
    context, (text, samples) = MemoryContext({"asr-first": base(), "asr-en": chain}), demo_speech.sentence("en")
    output = np.concatenate([samples, damage.beside(samples, sounds.laugh())])
    assert context.ask(Transcribe(context.add(output), "en", text)).recogniser == name
    assert [one.stretch.frames.start * HOP for one in asked] == pytest.approx([len(samples)], abs=RATE / 2)


def profile(folder, text):
    (folder / "profile.toml").write_text(text)
    return load_profile(folder / "profile.toml")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("", "whisper-base+whisper-small"),
        ('extends = "careful"', "whisper-base+whisper-small+whisper-large-v3-turbo"),
        ('extends = "paper"', "whisper-large-v3"),
        ('asr-en.card = "whisper-small"', "whisper-small"),
        ('asr-en.reading = "free"', "whisper-small"),
        ('asr-first.card = "whisper-tiny"', "whisper-tiny+whisper-small"),
    ],
)
def test_the_signature_names_the_chain_and_one_whisper_means_that_one(tmp_path, text, name):
    assert local_judges(profile(tmp_path, text)).identity("asr-en").split("@")[0] == name


def test_a_chain_cannot_loop(tmp_path):
    with pytest.raises(SebenchError, match="cannot have one of its own"):
        profile(tmp_path, 'asr-first.chain = ["asr-first"]')


def test_a_folder_has_a_chain_only_if_it_holds_the_first_model(tmp_path):
    (tmp_path / "asr-en").mkdir()
    assert model_files(load_profile(), tmp_path).with_used(["asr-en"]) == ["asr-en"]
    (tmp_path / "asr-first").mkdir()
    assert model_files(load_profile(), tmp_path).with_used(["asr-en"]) == ["asr-en", "asr-first"]


def test_turbo_is_pulled_only_for_a_profile_that_asks_it():
    every = choose_roles(None, diagnostics=False)
    assert "asr-last" not in model_files(load_profile()).with_used(every)
    assert "asr-last" in model_files(load_profile("careful")).with_used(every)


def test_each_recogniser_is_named_once_and_in_the_order_that_it_is_asked():
    assert in_order("asr-first", ()) == ["asr-first"]
    assert in_order("asr-zh", ("asr-last", "asr-first")) == ["asr-first", "asr-zh", "asr-last"]
