"""Flat tables, as people save them."""

import csv
import io
import json
import random
import shutil

import pytest

from sebench import SebenchError, demo
from sebench.benchmarks import edits
from sebench.benchmarks.formats import read_samples
from sebench.benchmarks.outputs import find_outputs

AUDIO = demo.DATA / "data/content_editing/audio"
HEADER = ["id", "source", "text", "target_text", "speed", "pitch", "remove", "corpus"]
ROWS = [
    ["one", "wavs/a.flac", 'He said "go", and left.', 'He said "stay", and left.', "", "", "", "café"],
    ["two", "wavs/b.flac", "今天天气很好", "", "1.25", "-2.5", "", "x"],
    ["three", "wavs/a.flac", "Good night.", "", "", "", "noise", ""],
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wavs").mkdir()
    for name, clip in (("a", "en_insert"), ("b", "zh_insert")):
        shutil.copy(AUDIO / f"{clip}.flac", tmp_path / f"wavs/{name}.flac")
    return tmp_path


def written(rows, separator=",", **options):
    csv.writer(text := io.StringIO(), delimiter=separator, **{"lineterminator": "\n"} | options).writerows(rows)
    return text.getvalue()


def read(folder, text, name="table.csv", data=None):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_samples(folder / name, data)


def one(folder, **cells):
    [sample] = read(folder, json.dumps({"source": "wavs/a.flac", "text": "We met at the old mill today."} | cells))
    return sample


def changed(change):
    return [HEADER, *([change(name, cell) for name, cell in zip(HEADER, row, strict=True)] for row in ROWS)]


SAVED = {
    "tabs": written([HEADER, *ROWS], "\t"),
    "semicolons and decimal commas": written(
        changed(lambda name, cell: cell.replace(".", ",") if name in ("speed", "pitch") else cell), ";"
    ),
    "a byte order mark and Windows line ends": "\ufeff" + written([HEADER, *ROWS], lineterminator="\r\n"),
    "old Mac line ends": written([HEADER, *ROWS], lineterminator="\r"),
    "a title": "sep=,\nOur edits, 2027,,\n,,,\n" + written([HEADER, *ROWS]),
    "empty rows and columns": written([[*row, ""] for full in (HEADER, *ROWS) for row in (full, [""] * 8, [])]),
    "other letter case": written([[f" {name.title().replace('_', ' ')} " for name in HEADER], *ROWS]),
    "everything quoted": written([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "Windows paths": written(changed(lambda name, cell: cell.replace("/", "\\"))),
    "units": written([HEADER, *ROWS]).replace("1.25", "1.25x").replace("-2.5", "−2.5 semitones"),
    "R's empty cells": written(changed(lambda name, cell: cell or ("NA" if name != "corpus" else ""))),
    "an index": written([["", *HEADER], *([number, *row] for number, row in enumerate(ROWS))]),
    "a repeated header": written([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "JSON lines": "\n".join(json.dumps({k: v or None for k, v in zip(HEADER, row, strict=True)}) for row in ROWS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it_reads_as_a_clean_one(folder, name):
    clean = read(folder, written([HEADER, *ROWS]))
    assert [sample.task for sample in clean] == ["content_editing", "compositional_editing", "acoustic_editing"]
    assert clean[1].edits == (edits.SpeedEdit("faster", 1.25), edits.PitchEdit("lower", -2.5))
    assert (clean[1].language, clean[0].row["corpus"]) == ("zh", "café")
    assert read(folder, SAVED[name]) == clean


def test_any_text_survives_any_separator(folder):
    for seed in range(40):
        rng = random.Random(seed)
        text = "a " + " ".join(rng.choice(['"', ",", ";", "|", "b", "好", "'", '""', "=1"]) for _ in range(6))
        [sample] = read(folder, written([["source", "text"], ["wavs/a.flac", text]], rng.choice(",;\t|")))
        assert sample.transcript == text


def test_every_bad_row_is_reported_at_once_with_its_line_column_and_choices(folder):
    rows = [["source", "id", "speed", "add", "text", "stress"], ["wavs/a.flac", "a", "quick"], [], ["gone.wav", "b"]]
    rows += [["wavs/a.flac", "c", "9", "sneeze"], ["wavs/a.flac", "d", "", "", "Hello.", "help"], [*"1234567"]]
    rows += [["wavs/a.flac", "e"], ["wavs/b.flac", "E"]]
    with pytest.raises(SebenchError) as raised:
        read(folder, written(rows))
    assert [line.strip().split(":")[0] for line in str(raised.value).splitlines()[1:]] == [
        *("line 2, column `speed`", "line 4, column `source`", "line 5, column `add`", "line 5, column `speed`"),
        *("line 6, column `stress`", "line 7", "line 9, column `id`"),
    ]
    assert "faster, slower, or a factor from" in str(raised.value)
    assert "breath, laugh, cough or sigh" in str(raised.value)


@pytest.mark.parametrize("name", ["target_txt", "targettext", "sped", "Pitch (st)", "emotions", "edited_text", "ptich"])
def test_a_column_near_a_known_one_is_an_error(folder, name):
    with pytest.raises(SebenchError, match="is meant, name it so"):
        read(folder, f"source,{name}\nwavs/a.flac,x")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04" + bytes(50), 'Save As, "CSV UTF-8"'),
        ("source,text\nwavs/a.flac,你好".encode("gbk"), "not UTF-8"),
        ("source\twavs/a.flac".encode("utf-16"), "not UTF-8"),
        (b"audio,text\nwavs/a.flac,Hello", "no column named `source`"),
        (b"source,text\n", "holds no rows"),
        (b"", "holds no rows"),
        (b"source,speed,Speed\nwavs/a.flac,1.2,1.3", "`speed` twice"),
        (b'source,text\nwavs/a.flac,"Hello\nwavs/b.flac,again"\n', "line 2: a quotation mark"),
        ("source,text\nwavs/a.flac,Добрый день".encode(), "neither English nor Mandarin"),
        (b'[{"source": "wavs/a.flac"}]', "JSON lines"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(folder, content, cause):
    with pytest.raises(SebenchError, match=cause):
        read(folder, content)


@pytest.mark.parametrize(
    ("target", "kind", "old", "new"),
    [
        ("We met at the new mill today.", "replace", "old", "new"),
        ("We met at the mill.", "delete", "old mill today", None),
        ("We met again at the old mill today.", "insert", None, "again"),
        (
            "They met at the old mill early today.",
            "replace",
            "We met at the old mill",
            "They met at the old mill early",
        ),
    ],
)
def test_two_texts_are_enough_for_a_content_edit(folder, target, kind, old, new):
    [edit] = one(folder, target_text=target).edits
    assert (edit.edit_type, edit.edit_original, edit.edit_target) == (kind, old, new)


def test_a_source_alone_asks_that_nothing_change(folder):
    [sample] = read(folder, "source\nwavs/a.flac\n")
    assert (sample.sample_id, sample.task, sample.edits, sample.text_is_heard) == ("a", "no_editing", (), True)
    assert one(folder, speed=1, pitch=0, target_text="We met at the old mill today.").edits == ()


def test_each_column_asks_for_its_edit(folder):
    cells = {"voice": "wavs/b.flac", "emotion": "Surprised", "style": "Restrained flat", "volume": "-6 dB"}
    cells |= {"stress": "mill", "add": "laugh", "remove": "cough; reverb", "room": 0.6, "background": "music"}
    assert one(folder, **cells).edits == (
        edits.SpeakerEdit(str(folder / "wavs/b.flac")),
        edits.EmotionEdit("surprise", "iemocap_en"),
        edits.StyleEdit("restrained-flat"),
        edits.VolumeEdit("quieter", -6),
        edits.StressEdit(("mill",)),
        edits.EventEdit("add", "laugh"),
        edits.EventEdit("remove", "cough"),
        edits.EnhancementEdit(),
        edits.RoomEdit((0.54, 0.69)),
        edits.BackgroundEdit("music"),
    )


def test_a_table_may_have_labels_of_its_own(folder):
    anchor = one(folder, emotion="smug", emotion_description="pleased with oneself").row["anchor"]
    assert (anchor["emotion_labels"], anchor["emotion_descriptions"]) == (["smug"], {"smug": "pleased with oneself"})
    assert one(folder, style="whispering").row["anchor"]["style_description"] == "whispering"


def test_a_source_that_is_elsewhere_is_found_by_name_and_leaves_no_path_in_the_row(folder):
    [sample] = read(folder, "source\nC:\\Users\\someone\\a.flac", "tables/t.csv", data=folder)
    assert (sample.audio_path, "someone" in str(sample.row)) == (str(folder / "wavs/a.flac"), False)
    shutil.copytree(folder / "wavs", folder / "other")
    with pytest.raises(SebenchError, match="2 files are named"):
        read(folder, "source\n/elsewhere/a.flac", "tables/t.csv", data=folder)
    assert read(folder, "source\n/x/other/a.flac", "tables/t.csv", data=folder)[0].audio_path.endswith("other/a.flac")


def test_ming_freeform_reads_as_it_is(folder):
    header = "file_name|path|instruction|original_text|edited_text\n"
    [sample] = read(
        folder,
        header + 'a|/mnt/theirs/a.flac|insert "very"|"Good," he said.|"Very good," he said.\n',
        "meta/ins/en.csv",
    )
    assert (sample.sample_id, sample.instruction, sample.content.edit_type) == ("a", 'insert "very"', "insert")
    assert sample.audio_path == str(folder / "wavs/a.flac")
    with pytest.raises(SebenchError, match="semantic"):
        read(folder, header + "a|wavs/a.flac|adjusts the speed to 1.25|Good.|Good.\n")


def test_real_edit_reads_as_it_is(folder):
    text = "wav_fn\torig_transcript\tnew_transcript\torig_masked_span\tnew_masked_span\ttype\n"
    text += "a.flac\tone two three.|one four three.\tone four three.|one four.\t1|2\t1|1,2\tsubstitution|deletion\n"
    [sample] = read(folder, text, "RealEdit.txt", data=folder / "wavs")
    assert (sample.transcript, sample.expected_text) == ("one two three.", "one four.")
    assert sample.row["type"] == "substitution|deletion"


def test_a_source_is_not_taken_for_its_missing_output(folder):
    samples = read(folder, "source\nwavs/a.flac\nwavs/b.flac")
    (folder / "out").mkdir()
    shutil.copy(folder / "wavs/a.flac", folder / "out/a.flac")
    assert find_outputs(folder, samples).files == {"no_editing/a": [str(folder / "out/a.flac")]}
    assert len(find_outputs(folder / "wavs", samples).files) == 2
    samples = read(folder, "source,output\nwavs/a.flac,/theirs/out/a.flac\nwavs/b.flac,wavs/b.flac")
    assert find_outputs(folder / "out", samples).files == {"no_editing/a": [str(folder / "out/a.flac")]}
