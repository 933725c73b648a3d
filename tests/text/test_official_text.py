import pytest

from sebench.text.official import cer, normalise, wer


@pytest.mark.parametrize(
    ("text", "language", "normalised"),
    [
        ("Don't re-enter, café 3,500", "en", "don t re enter caf 3 500"),
        ("  ＡＢ\tﬁne\n", "en", "ab fine"),
        ("负责 IT，５０%。", "zh", "负责IT50"),
        ("二〇一五 😷", "zh", "二一五"),
    ],
)
def test_normalisation(text, language, normalised):
    assert normalise(text, language) == normalised


def test_error_rates_are_rounded_and_not_capped():
    assert wer("a b c", "a x c") == 0.3333
    assert wer("a", "x y z") == 3
    assert cer("ab c", "abc") == 0.25


def test_an_empty_reference_is_right_only_against_an_empty_hypothesis():
    assert (wer("", ""), wer("", "a b"), cer("", ""), cer("", "ab")) == (0, 1, 0, 1)
