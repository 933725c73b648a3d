"""Every row of the demo: its source, its edits, and what each example system makes of them."""

from dataclasses import dataclass

from tools.demo import edits
from tools.demo.edits import SNR_DB, Edit
from tools.demo.take import Take

RIGHT = "Makes the edit."
COPY = "Returns the source."


def but(side_effect):
    """Joint passes, and Precise does not."""
    return f"{RIGHT} Also {side_effect}."


@dataclass(frozen=True)
class Scene:
    source: Take
    edits: list[Edit]
    good: Take
    poor: Take | None
    fault: str  # what the poor system does
    transcript: str | None = None  # where the corpus text carries annotation


def scenes(say):
    yield from _english(say)
    yield from _mandarin(say)


def _respeak(say, edit, voice, speed=1.0):
    return say(edit.anchor["transcript_target"], voice, speed)


def _english(say):
    gate = say("The old man told me to wait by the green gate.", "af_heart")
    boxes = say("We took the heavy boxes upstairs before the rain began.", "am_michael", 1.1)
    roses = say("My sister bought twenty five roses at the market today.", "bf_emma", 1.05)
    man = say("Please leave the key under the mat when you go out.", "am_puck")
    woman = say("A small boat was drifting slowly down the river.", "af_bella", 1.05)

    swap, add, drop = (
        edits.replace(boxes, "rain", "party"),
        edits.insert(roses, "yellow", "five"),
        edits.delete(gate, "old"),
    )
    swapped, dropped = _respeak(say, swap, boxes.voice, 1.1), _respeak(say, drop, gate.voice)
    yield Scene(boxes, [swap], swapped, say("Party.", boxes.voice), "Says the new word and nothing else.")
    misplaced = say("My sister bought twenty five roses at the yellow market today.", roses.voice, 1.05)
    yield Scene(roses, [add], _respeak(say, add, roses.voice, 1.05), misplaced, "Puts the word in the wrong place.")
    yield Scene(gate, [drop], dropped, gate.silenced(2), "Returns silence.")

    to_man, to_woman = edits.speaker(gate, man), edits.speaker(boxes, woman)
    his, hers = say(gate.text, man.voice), say(boxes.text, woman.voice, 1.1)
    yield Scene(gate, [to_man], his, gate.vocoded(-1.5), "Only lowers the pitch.")
    yield Scene(boxes, [to_woman], hers, hers.cut_before("rain"), "Takes the voice, but stops early.")

    happy = boxes.feeling("happy")
    yield Scene(gate, [edits.emotion(gate, "happy")], gate.feeling("happy"), gate.feeling("angry"), "Sounds angry.")
    sad = boxes.feeling("sad")
    yield Scene(happy, [edits.emotion(happy, "sad")], sad, sad.in_room(0.5), but("adds a room"))

    flat = "restrained-flat"
    stutter = boxes.stuttering("heavy").styled(flat)
    yield Scene(boxes, [edits.style(boxes, flat)], boxes.styled(flat), stutter, "Takes the style, but stutters.")
    yield Scene(gate, [edits.style(gate, "intimate")], gate.styled("intimate"), None, "Writes no file.")

    slow = say(gate.text, gate.voice, 0.8)
    yield Scene(gate, [edits.prosody("slower")], slow, gate.padded(0.6), "Only adds silence at the end.")
    yield Scene(boxes, [edits.prosody("higher")], boxes.vocoded(3), boxes.vocoded(-2), "Lowers the pitch instead.")
    hiss = gate.padded(1, hiss=0.0005)
    yield Scene(gate, [edits.stress(gate, "green")], gate.stressed("green"), hiss, "Only adds faint hiss at the end.")

    laughs, coughs = (gate.with_event("laugh", 3), gate.with_event("laugh", 1)), boxes.with_event("cough")
    yield Scene(gate, [edits.event("add", "laugh")], *laughs, "Adds a laugh too faint to notice.")
    annotated = "We took the heavy boxes upstairs {C before } the rain began <cough>."
    yield Scene(coughs, [edits.event("remove", "cough")], boxes.vocoded(), coughs, COPY, annotated)

    noisy, hall, music = boxes.over("hum", 8), edits.environment(gate, "large_hall"), edits.environment(gate, "music")
    yield Scene(
        noisy, [edits.enhancement(boxes, "noisy")], boxes.over("hum", 40), noisy.gain(-9), "Only turns it down."
    )
    yield Scene(gate, [hall], gate.in_room(1.2), gate.in_room(0.3), "Adds a small room.")
    yield Scene(gate, [music], gate.over("music", SNR_DB - 1), his.over("music", SNR_DB + 2), but("changes the voice"))

    fast = _respeak(say, drop, gate.voice, 1.25)
    yield Scene(gate, [drop, edits.prosody("faster")], fast, gate.silenced(1), "Returns a second of silence.")
    yield Scene(gate, [to_man, music], his.over("music", SNR_DB), his, "Takes the voice, but adds no music.")
    both = _respeak(say, swap, woman.voice, 1.1)
    three = [swap, to_woman, edits.emotion(boxes, "sad")]
    yield Scene(boxes, three, both.feeling("sad"), swapped.feeling("sad"), "Keeps the source's voice.")


def _mandarin(say):
    park = say("明天早上我们一起去公园跑步。", "zf_xiaoxiao", 1.1)
    apple = say("他把那个苹果放在桌子上面了。", "zm_yunyang", 1.1)
    man = say("今天的天气非常好，我想出去走走。", "zm_yunjian", 1.1)
    woman = say("这个问题我们下个星期再讨论。", "zf_xiaoyi", 1.1)

    swap, add, drop = edits.replace(park, "公园", "学校"), edits.insert(apple, "已经", "他"), edits.delete(park, "一起")
    swapped, dropped = _respeak(say, swap, park.voice, 1.1), _respeak(say, drop, park.voice, 1.1)
    yield Scene(park, [swap], swapped, park, COPY)
    garbled = say("他已经把那件衣服放在房间里面了。", apple.voice, 1.1)
    yield Scene(apple, [add], _respeak(say, add, apple.voice, 1.1), garbled, "Adds the word, but changes others.")
    yield Scene(park, [drop], dropped, dropped.vocoded(speed=0.8), but("slows down"))

    to_man, to_woman = edits.speaker(park, man), edits.speaker(apple, woman)
    his, hers = say(park.text, man.voice, 1.1), say(apple.text, woman.voice, 1.1)
    yield Scene(park, [to_man], his, his.over("hum", 15), but("adds noise"))
    yield Scene(apple, [to_woman], hers, apple, COPY)

    sad = park.feeling("sad")
    yield Scene(apple, [edits.emotion(apple, "angry")], apple.feeling("angry"), apple, COPY)
    short = park.cut_before("公园").feeling("happy")
    yield Scene(sad, [edits.emotion(sad, "happy")], park.feeling("happy"), short, "Sounds happy, but stops early.")

    news = apple.styled("public-broadcast")
    yield Scene(apple, [edits.style(apple, "public-broadcast")], news, news.clipped(20), but("clips"))
    dramatic = edits.style(park, "dramatic")
    yield Scene(park, [dramatic], park.styled("dramatic"), park.styled("intimate"), "Sounds intimate.")

    fast = say(apple.text, apple.voice, 1.25).vocoded(speed=1.1)
    yield Scene(apple, [edits.prosody("faster")], fast, apple.vocoded(3, speed=1.12), but("raises the pitch"))
    yield Scene(park, [edits.prosody("lower")], park.vocoded(-3), park.vocoded(-0.15), "Barely moves the pitch.")
    yield Scene(
        park, [edits.stress(park, "公园")], park.stressed("公园"), park.stressed("早上"), "Stresses another word."
    )

    sighs = park.with_event("sigh")
    yield Scene(apple, [edits.event("add", "breath")], apple.with_event("breath"), apple.with_event("cough"), "Coughs.")
    yield Scene(
        sighs,
        [edits.event("remove", "sigh")],
        park.vocoded(),
        park.by_telephone(),
        but("loses the bass and treble"),
        f"{park.text}[Sigh]",
    )

    echoing, dry = apple.in_room(0.7), edits.enhancement(apple, "reverberant", rt60_reference=0.7)
    room, birds = edits.environment(park, "small_room"), edits.environment(park, "outdoor")
    yield Scene(echoing, [dry], apple.vocoded(), echoing, COPY)
    yield Scene(park, [room], park.in_room(0.32), park.in_room(0.27), RIGHT)
    yield Scene(park, [birds], park.over("outdoor", SNR_DB - 1), park.over("music", SNR_DB), "Adds music.")

    slow = say(park.text, park.voice, 0.9)
    yield Scene(park, [edits.prosody("slower"), room], slow.in_room(0.3), slow, "Slows down, but adds no room.")
    two = [swap, edits.emotion(park, "surprise")]
    yield Scene(park, two, swapped.feeling("surprise"), swapped.feeling("surprise").gain(-2), RIGHT)
    both = _respeak(say, drop, man.voice, 1.1)
    three = [drop, to_man, edits.environment(park, "music")]
    yield Scene(park, three, both.over("music", SNR_DB), his.over("music", SNR_DB), "Leaves the word in.")
