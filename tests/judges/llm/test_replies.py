import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.judges.llm import replies
from sebench.questions.ratings import EVENTS, STYLES, NameEmotion, RateEvents, RateStyle

EMOTION = NameEmotion("a", "zh", "csemotions_zh", "")
STYLE = RateStyle("a", "en", "restrained-flat", "")
SOUNDS = RateEvents("a", "en")


@pytest.mark.parametrize(
    ("said", "label"), [(" Fear ", "fearful"), ("SURPRISED", "surprise"), ("playful", "playfulness")]
)
def test_labels_are_read_as_the_official_code_reads_them(said, label):
    assert replies.from_json(EMOTION, {"predicted_emotion": said}).predicted_emotion == label


def test_a_style_score_stands_in_for_the_targets_and_names_the_dominant_style():
    scores = {"dramatic": 4, "intimate": "4", "Restrained_Flat": 2.5}
    rating = replies.from_json(STYLE, {"style_scores": scores, "dominant_style": "?", "target_style_success": "Yes"})
    assert (rating.target_style_score, rating.dominant_style, rating.target_style_success) == (2, "intimate", True)


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (EMOTION, {"predicted_emotion": "excited"}),  # a label of the other taxonomy
        (EMOTION, {"predicted_emotion": ["sad"]}),
        (STYLE, {"target_style_success": True}),
        (STYLE, {"target_style_score": 9}),
        (STYLE, {"target_style_score": None}),
        (STYLE, {"target_style_score": "nan"}),
        (STYLE, {"target_style_score": 4, "target_style_success": "partly"}),
        (SOUNDS, {"event_scores": {"breath": 0, "laugh": 0, "sigh": 0}}),
        (SOUNDS, {"event_scores": dict.fromkeys(EVENTS, False)}),
        (SOUNDS, {"event_scores": dict.fromkeys(EVENTS, -1)}),
    ],
)
def test_what_decides_must_be_there_and_on_its_scale(question, reply):
    with pytest.raises(replies.BadReplyError):
        replies.from_json(question, reply)


scalars = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), st.text(max_size=3), st.just("sad"))
scores = st.integers(0, 3) | scalars
near_replies = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(["predicted_emotion", "target_style_success", "dominant_style", "confidence"], scalars),
        "rationale": scalars,
        "target_style_score": scores,
        "style_scores": st.dictionaries(st.sampled_from(STYLES), scores) | scalars,
        "event_scores": st.fixed_dictionaries(dict.fromkeys(EVENTS, st.integers(0, 4))) | scalars,
    },
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from([EMOTION, STYLE, SOUNDS]), near_replies)
def test_a_reply_is_refused_or_reads_back_the_same_once_written(question, reply):
    try:
        rating = replies.from_json(question, reply)
    except replies.BadReplyError:
        return
    assert replies.from_text(question, msgspec.json.encode(rating).decode()) == rating
