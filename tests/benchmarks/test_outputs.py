import pytest

from sebench.benchmarks.outputs import find_outputs
from sebench.benchmarks.speecheditbench.rows import parse_row

ROW = {"task": "style_editing", "audio_path": "a.wav", "transcript": "", "anchor": {"target_style": "intimate"}}
SAMPLE = parse_row(ROW | {"sample_id": "Book.1-a"})


def folder_of(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


@pytest.mark.parametrize(
    "name",
    [
        "Book.1-a.wav",
        "audio/Book.1-a.flac",
        "style_editing/Book.1-a.mp3",
        "style_editing/audio/Book.1-a.WAV",
        "step 9000/中文/book.1-A.opus",
        "Book.1-a.ogg",
    ],
)
def test_layouts(tmp_path, name):
    litter = ["._Book.1-a.wav", "__MACOSX/Book.1-a.wav", ".ipynb_checkpoints/Book.1-a.wav", "Book.1-a.json", "log.txt"]
    outputs = find_outputs(folder_of(tmp_path, name, *litter), [SAMPLE])
    assert (outputs.files, outputs.unmatched) == ({SAMPLE.key: [str(tmp_path / name)]}, [])


def test_links_are_followed_once_even_in_a_loop(tmp_path):
    folder_of(tmp_path, "elsewhere/Book.1-a.wav", "outputs/log.txt")
    (tmp_path / "outputs/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "outputs")
    assert find_outputs(tmp_path / "outputs", [SAMPLE]).files == {
        SAMPLE.key: [str(tmp_path / "outputs/linked/Book.1-a.wav")]
    }


def test_neither_a_source_nor_another_tasks_file_is_taken_for_the_output(tmp_path):
    folder_of(tmp_path, "data/style_editing/audio/Book.1-a.wav", "content_editing/Book.1-a.wav")
    assert find_outputs(tmp_path, [SAMPLE], skip=tmp_path / "data").files == {}


def test_ids_that_differ_only_in_case_keep_their_own_files(tmp_path):
    lower = parse_row(ROW | {"sample_id": "book.1-a"})
    assert list(find_outputs(folder_of(tmp_path, "book.1-a.wav"), [SAMPLE, lower]).files) == [lower.key]


def test_when_nothing_matches_both_names_are_shown(tmp_path):
    outputs = find_outputs(folder_of(tmp_path, "Book.1-a_edited.wav", "zh1.wav"), [SAMPLE], frozenset({"zh1"}))
    message = outputs.nothing_matches([SAMPLE])
    assert "style_editing/Book.1-a.wav" in message
    assert "No sample matches 1 file: Book.1-a_edited.wav. Remove '_edited'" in message
