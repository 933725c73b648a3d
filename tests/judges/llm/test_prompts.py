import pytest

from sebench.errors import SebenchError
from sebench.judges.llm import replies
from sebench.judges.llm.prompts import BUILT_IN, Prompts
from sebench.questions.ratings import EMOTIONS, NameEmotion, RateStyle
from tests.llm_support import ask, language_model, question, questions, server  # noqa: F401

# ruff: noqa: F811


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("seed", range(3))
def test_a_prompt_is_in_its_language_and_names_every_field(seed, language):
    asked = question(seed, language)
    prompt = Prompts().fill(asked)
    assert prompt.isascii() == (language == "en")
    assert all(f'"{name}"' in prompt for name in replies.schema(asked)["required"])


def test_the_emotion_prompt_favours_no_label():
    prompt = Prompts().fill(question(0))
    assert {prompt.count(label) for label in EMOTIONS["iemocap_en"]} == {1}


def test_the_style_prompt_defines_only_its_target():
    prompt = Prompts().fill(RateStyle("a", "en", "intimate", ""))
    assert "one listener" in prompt
    assert "newsreader" not in prompt
    assert "(there is none)" in prompt


def test_a_transcript_is_only_text():
    assert "It costs $labels {0}" in Prompts().fill(NameEmotion("a", "en", "iemocap_en", "It costs $labels {0}"))


def test_replacing_one_template_asks_again_only_its_kind(server, tmp_path):
    before, _ = ask(questions(3), live=True)
    (tmp_path / "emotion.en.txt").write_text("Which of $labels?")
    after, evidence = ask(questions(3), live=True, settings={"prompts": str(tmp_path)})
    assert [request.prompt[:14] for request in server.requests[3:]] == ["Which of angry"]
    assert [line.judge for line in evidence.values()] == [after.identity()] * 3
    assert after.identity() != before.identity()


def test_templates_saved_on_windows_are_the_same_prompts(tmp_path):
    for path in BUILT_IN.iterdir():
        text = path.read_text("utf-8") + "\n\n"
        (tmp_path / path.name.upper()).write_text(text, "utf-8-sig", newline="\r\n")
    assert Prompts(tmp_path).digests == Prompts().digests


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("emotion.en.txt", b"Is it $target?", "unknown placeholder"),
        ("emotion.en.txt", b"Costs $5", "unknown placeholder"),
        ("en.txt", b"Which?", "replaces nothing"),
        ("emotion.zh.txt", "哪种情绪".encode("gbk"), "not UTF-8"),
        ("style.en.txt", b" ", "is empty"),
        ("style.en.toml", b'intimate = "Near."', "does not define public-broadcast"),
        ("notes.md", b"", "holds no template"),
    ],
)
def test_a_bad_template_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SebenchError, match=cause):
        Prompts(tmp_path)


@pytest.mark.parametrize("table", [{"url": "http://localhost:1"}, {"concurrency": 0}, {"price": [1]}])
def test_a_bad_profile_table_names_its_key(table):
    with pytest.raises(SebenchError, match=next(iter(table))):
        language_model(table)
