import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.text.align import Piece, align, diff
from sebench.text.annotation import as_dictated
from sebench.text.tokens import has_words
from tests.readings import language_of

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
PIECES = ["a", "it's", "Mr", "1", "0", "50", "st", "二", "這", "哈", "uh", "é", "İ", "ǆ", "½", "😷", "\u0301", "٣", "①"]
awkward = st.text(max_size=20) | st.lists(st.sampled_from([*PIECES, *" .,:'$%[]{}<>+-"]), max_size=16).map("".join)
languages = st.sampled_from(["en", "zh"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("thirty five hundred feet and forty miles", "3,500 feet and 40 miles"),
        ("in nineteen fifty one, or two thousand and five, or nineteen oh five", "in 1951 or 2005 or 1905"),
        ("a hundred and twelve", "112"),
        ("the twenty first, the twelfth and the fortieth", "the 21st, the 12th and the 40th"),
        ("the nineteen sixties", "the 1960s"),
        ("five dollars and fifty cents, one pound, three point one four percent", "$5.50, £1, 3.14%"),
        ("at ten thirty or six o'clock", "at 10:30 or 6:00"),
        ("MISTER AND MISSUS HORTON OF SAINT JAMES STREET", "Mr. & Mrs. Horton of St. James St."),
        ("the colour of the centre", "the color of the center"),
        ("star dust to-morrow in the U.S.A.", "stardust tomorrow in the USA"),
        ("I do not think it is, and he will not", "I don't think it’s, and he won't"),
        ("my friend's café", "my friends cafe"),
        ("{F Oh, } okay. {F uh, } I looked [ at, + at ] the (( degree )) <sigh>.", "Oh, OK. I looked at the degree"),
        ("It's surprising 😷 [Breathing] how", "It's surprising, ha ha ha, how"),
        ("二零一五年有两千人，占百分之五十", "2015年有2000人,占50%"),
        ("一万五和三点一四", "15000和3.14"),
        ("这股风潮已经减缓", "這股風潮已經減緩"),
        ("他在那里跑得快", "她再那裡跑的快"),
        ("负责IT的同学[Question-ei]", "负责 it 的同学哈哈"),
    ],
)
def test_spellings_of_the_same_speech_are_equal(one, other):
    assert align(one, other, language_of(one)).errors == align(other, one, language_of(one)).errors == 0


@pytest.mark.parametrize(
    ("one", "other", "errors"),
    [
        ("forty miles", "14 miles", 1),
        ("in 1951", "in nineteen fifty two", 1),
        ("I can go", "I can't go", 1),
        ("we're here", "were here", 1),
        ("he is happy", "he is unhappy", 1),
        ("I looked at the sea", "I looked at at the sea", 1),
        ("[he said this quite slowly] twice", "twice", 5),
        ("我想买房", "我想卖房", 1),
        ("五万元", "20000元", 1),
    ],
)
def test_other_speech_is_an_error(one, other, errors):
    assert align(one, other, language_of(one)).errors == errors


def test_a_contraction_can_be_heard():
    assert align("I do not", "I don't", "en", by_sound=True).errors == 2


def test_a_diff_shows_the_texts_as_written():
    assert diff("The grey cat <sigh> sat, at forty.", "the gray dog sat at 40 now", "en") == [
        Piece("equal", "The grey", "the gray"),
        Piece("replace", "cat", "dog"),
        Piece("equal", "sat, at forty.", "sat at 40"),
        Piece("insert", "", "now"),
    ]
    assert diff("深交所副总经理", "深交所總經理", "zh")[1] == Piece("delete", "副", "")


def test_a_draft_is_plain_sentences():
    assert as_dictated("“How now,friend--{F uh, } <sigh> it’s 😷 me!”") == "How now, friend, uh, it's me!"
    assert as_dictated("EVERY TIME! YOU AND I") == "Every time! You and I"


def test_laughter_alone_is_no_words():
    assert not has_words("Hahaha! Hmm...", "en")
    assert not has_words("哈哈。", "zh")
    assert has_words("Ha, he had", "en")


@seeded
@given(awkward, languages)
def test_any_text_equals_itself(text, language):
    assert align(text, text, language).errors == 0


@seeded
@given(awkward, awkward, languages)
def test_blocks_cover_both_texts_in_order(one, other, language):
    found = align(one, other, language)
    assert [unit for block in found.blocks for unit in block.expected] == list(range(len(found.expected.units)))
    assert [unit for block in found.blocks for unit in block.heard] == list(range(len(found.heard.units)))
    assert (found.errors == 0) == (found.expected.units == found.heard.units)
    assert len(diff(one, other, language)) == len(found.blocks)


@seeded
@given(st.integers(0, 10**18), st.integers(0, 10**18), languages)
def test_different_numbers_never_agree(one, other, language):
    assert (align(f"{one:,}", str(other), language).errors == 0) == (one == other)
