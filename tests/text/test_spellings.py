"""Ways to write the same speech are no errors, and ways to write other speech are."""

import pytest

from sebench.text.align import align
from sebench.text.edit import sounds_the_same
from sebench.text.tokens import language_of


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("a 30mm lens", "a thirty millimetre lens"),
        ("add 250 ml and 5g", "add two hundred and fifty milliliters and five grams"),
        ("it is -8°C", "it is minus eight degrees Celsius"),
        ("at 90 km/h", "at ninety kilometres an hour"),
        ("take 1/2 or 3/4", "take a half or three quarters"),
        ("I write C++", "I write C plus plus"),
        ("open 24/7", "open twenty four seven"),
        ("at 10:30", "at half past ten"),
        ("it costs $15", "it costs fifteen"),
        ("COVID-19 came--8 died", "covid nineteen came eight died"),
        ("长30mm的钉子", "长三十毫米的钉子"),
        ("跑了2km", "跑了两公里"),
        ("用5G上网", "用五G上网"),
        ("气温-8℃", "气温零下八摄氏度"),
        ("5月-8月", "五月八月"),
        ("还剩1/3的人", "还剩三分之一的人"),
        ("我们10:30见", "我们十点半见"),
        ("我们2:05见", "我们两点零五分见"),
        ("我们8:00见", "我们八点整见"),
        ("等一会儿去玩儿", "等一会去玩"),
    ],
)
def test_the_same_speech_has_no_error(written, said):
    language = language_of(written if written.isascii() else said)
    assert align(written, said, language).errors == align(said, written, language).errors == 0


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("a 30mm lens", "a thirty meter lens"),
        ("还剩1/3", "还剩三分之二"),
        ("他的儿子", "他的子"),
        ("她是女儿", "她是女"),
    ],
)
def test_other_speech_has(written, said):
    assert align(written, said, language_of(written)).errors


@pytest.mark.parametrize(
    ("original", "target"),
    [("8", "-8"), ("8", "−8"), ("8", "+8"), ("15", "$15"), ("$15", "£15"), ("15", "15%"), ("1/2", "12"), ("20", "20°")],
)
@pytest.mark.parametrize("sentence", ["It was {} then.", "那时是{}左右"])
def test_a_sign_or_a_unit_can_be_heard(sentence, original, target):
    texts = sentence.format(original), sentence.format(target)
    assert not sounds_the_same(*texts, language_of(sentence)) and not sounds_the_same(
        *texts[::-1], language_of(sentence)
    )
