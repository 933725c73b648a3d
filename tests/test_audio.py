import struct

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench import audio
from sebench.errors import UnreadableAudioError

PCM = (np.random.default_rng(0).normal(0, 3000, 48_000)).astype(np.int16)


def saved(path, samples=PCM, rate=16_000, **options):
    soundfile.write(path, samples, rate, **options)
    return path


def patched(path, offset, content):
    data = bytearray(path.read_bytes())
    data[offset : offset + len(content)] = content
    path.write_bytes(data)
    return path


def test_identity_ignores_the_container(tmp_path):
    floats = PCM / np.float32(32768)
    files = [
        saved(tmp_path / "16.wav"),
        saved(tmp_path / "24.wav", subtype="PCM_24"),
        saved(tmp_path / "lossless.flac"),
        saved(tmp_path / "flac named.wav", format="FLAC"),
        saved(tmp_path / "rf64.wav", format="RF64"),
        saved(tmp_path / "立体声.wav", np.stack([PCM, PCM], axis=1)),
        saved(tmp_path / "float.wav", floats, subtype="FLOAT"),
        saved(tmp_path / "float at int16 scale.wav", floats * 32768, subtype="FLOAT"),
        patched(patched(saved(tmp_path / "piped.wav"), 4, b"\xff" * 4), 40, b"\xff" * 4),
        patched(saved(tmp_path / "piped.flac"), 22, b"\0" * 4),
    ]
    assert {path.name: audio.decode(path).id for path in files} == dict.fromkeys(
        (path.name for path in files), audio.from_samples(PCM, 16_000).id
    )


def test_identity_covers_rate_and_every_sample():
    changed = PCM.copy()
    changed[-1] += 1
    assert len({audio.from_samples(x, rate).id for x, rate in [(PCM, 16_000), (PCM, 24_000), (changed, 16_000)]}) == 3


@pytest.mark.parametrize(("name", "subtype"), [("a.mp3", None), ("a.ogg", "VORBIS"), ("a.ogg", "OPUS")])
def test_lossy_formats_are_read(tmp_path, name, subtype):
    assert audio.decode(saved(tmp_path / name, subtype=subtype)).seconds == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg"])
def test_a_truncated_file_is_named_as_such(tmp_path, name):
    path = saved(tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UnreadableAudioError, match="truncated"):
        audio.decode(path)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_bytes(b""), "empty file"),
        (lambda path: path.write_text("CUDA out of memory"), "is not WAV"),
        (lambda path: path.write_bytes(b"\0\0\0\x20ftypM4A " + bytes(500)), "M4A"),
        (lambda path: saved(path, np.zeros(0)), "no samples"),
        (lambda path: saved(path, np.full(99, np.nan), subtype="FLOAT"), "NaN"),
        (lambda path: patched(saved(path), 40, bytes(4)), "says zero length"),
        (lambda path: patched(saved(path), 24, struct.pack("<I", 7)), "sample rate of 7 Hz"),
        (lambda path: saved(path, np.zeros(301 * 8000, np.int16), 8000, format="FLAC"), "limit of 300 seconds"),
        (lambda path: path.symlink_to("nowhere.wav"), "cannot be opened"),
    ],
)
def test_an_unreadable_file_names_its_cause(tmp_path, make, cause):
    make(tmp_path / "a.wav")
    with pytest.raises(UnreadableAudioError, match=cause):
        audio.decode(tmp_path / "a.wav")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["wav", "flac", "ogg"]), st.integers(0, 120), st.binary(min_size=1, max_size=6))
def test_a_damaged_header_gives_finite_audio_or_a_cause(tmp_path_factory, suffix, offset, noise):
    path = patched(saved(tmp_path_factory.getbasetemp() / f"damaged.{suffix}", PCM[:4000]), offset, noise)
    try:
        clip = audio.decode(path)
    except UnreadableAudioError as cause:
        assert str(cause).startswith(("is ", "has ", "holds "))
    else:
        assert np.isfinite(clip.samples).all()
        assert 0 < clip.seconds <= audio.MAX_SECONDS
