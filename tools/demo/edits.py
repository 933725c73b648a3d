"""An instruction with its anchor, in the shapes that the release's rows have."""

from dataclasses import dataclass, field

from tools.demo.take import Take

ROOMS = {"small_room": (0.3, [0.2, 0.4]), "large_hall": (1.1, [0.8, 1.5])}
SNR_DB = 8.0
CHINESE = {
    "happy": "高兴",
    "sad": "悲伤",
    "angry": "愤怒",
    "surprise": "惊讶",
    "dramatic": "戏剧化",
    "public-broadcast": "播报式",
    "faster": "说快一点。",
    "slower": "说慢一点。",
    "higher": "把音调升高。",
    "lower": "把音调降低。",
    "breath": "呼吸声",
    "sigh": "叹气声",
    "small_room": "小房间的混响",
    "large_hall": "大厅的混响",
    "outdoor": "户外的背景声",
    "music": "背景音乐",
}


@dataclass(frozen=True)
class Edit:
    name: str
    anchor: dict
    instruction: dict[str, str]  # by language
    reference: Take | None = None  # the voice to take, or the acoustic target
    beside: dict = field(default_factory=dict)  # what the release keeps in the row, outside the anchor


def _content(kind, source, target, original, new, english, chinese, **more):
    anchor = {"type": "content", "edit_type": kind, "transcript_original": source.text, "transcript_target": target}
    return Edit(kind, anchor | {"edit_original": original, "edit_target": new} | more, {"en": english, "zh": chinese})


def replace(source, old, new):
    target = source.text.replace(old, new, 1)
    return _content("replace", source, target, old, new, f'Replace "{old}" with "{new}".', f"把“{old}”换成“{new}”。")


def insert(source, new, after):
    target = source.text.replace(after, f"{after} {new}" if new.isascii() else after + new, 1)
    instructions = f'Insert "{new}" after "{after}".', f"在“{after}”后面加上“{new}”。"
    return _content("insert", source, target, None, new, *instructions, insert_after=after)


def delete(source, old):
    target = source.text.replace(old, "", 1).replace("  ", " ")
    return _content("delete", source, target, old, None, f'Delete "{old}".', f"删掉“{old}”。")


def speaker(source, reference):
    voices = {"source_speaker": source.voice, "target_speaker": reference.voice}
    anchor = {"type": "speaker", **voices, "reference_speaker_id": reference.voice}
    instruction = {"en": "Say it in the voice of the reference clip.", "zh": "换成参考片段里的声音。"}
    return Edit(f"{source.voice}_to_{reference.voice}", anchor, instruction, reference)


def emotion(source, target):
    taxonomy = {"emotion_taxonomy": "csemotions_zh" if source.voice.startswith("z") else "iemocap_en"}
    labels = {"source_emotion": source.emotion, "target_emotion": target}
    anchor = {"type": "emotion", **labels, **{f"{key}_raw": label for key, label in labels.items()}, **taxonomy}
    beside = {"speaker": source.voice, "subset": "standard" if source.emotion == "neutral" else "challenging"}
    instruction = {"en": f"Make it sound {target}.", "zh": f"让语气听起来{CHINESE[target]}。"}
    return Edit(target, anchor, instruction, beside=beside | taxonomy)


def style(source, target):
    instruction = {"en": f"Make the delivery {target}.", "zh": f"把说话风格改成{CHINESE.get(target)}。"}
    return Edit(target, {"type": "style", "source_style": source.style, "target_style": target}, instruction)


def prosody(direction):
    kind = "speed" if direction in ("faster", "slower") else "pitch"
    english = f"Speak {direction}." if kind == "speed" else f"Make the pitch {direction}."
    anchor = {"type": "prosody", "prosody_type": kind, "direction": direction}
    return Edit(direction, anchor, {"en": english, "zh": CHINESE[direction]})


def stress(source, word):
    anchor = {"type": "prosody", "prosody_type": "stress", "stress_words": [word], "transcript": source.text}
    return Edit("stress", anchor, {"en": f'Stress the word "{word}".', "zh": f"重读“{word}”。"})


def event(operation, name):
    chinese = {"add": "加入", "remove": "去掉"}[operation] + f"{CHINESE.get(name)}。"
    english = f"Add a {name}." if operation == "add" else f"Remove the {name}."
    anchor = {"type": "paralinguistic", "operation": operation, "event": name}
    return Edit(f"{operation}_{name}", anchor, {"en": english, "zh": chinese})


def enhancement(clean, degradation, **more):
    conditions = {"degradation_type": degradation, "source_condition": degradation, "target_condition": "clean"}
    instruction = {
        "noisy": {"en": "Remove the background noise.", "zh": "去掉背景噪声。"},
        "reverberant": {"en": "Remove the reverberation.", "zh": "去掉混响。"},
    }[degradation]
    return Edit(degradation, {"type": "acoustic", "subtask": "enhancement"} | conditions | more, instruction, clean)


def environment(source, name):
    anchor = {"type": "acoustic", "subtask": "env_transfer", "env_type": "reverb" if name in ROOMS else "noise"}
    anchor |= {"env_subtype": name, "source_condition": "clean", "target_condition": name}
    if name in ROOMS:
        rt60, limits = ROOMS[name]
        anchor |= {"snr_db": None, "rt60_target_range": limits, "rt60_reference": rt60}
        english, target = f"Add the reverberation of a {name.replace('_', ' ')}.", source.in_room(rt60)
    else:
        anchor["snr_db"] = SNR_DB
        english, target = f"Add {name} in the background.", source.over(name, SNR_DB)
    return Edit(name, anchor, {"en": english, "zh": f"加上{CHINESE[name]}。"}, target)
