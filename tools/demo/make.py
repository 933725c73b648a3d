"""Make the demo's audio and rows. sebench/demo/README.md has the commands."""

import argparse
import json
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile

from tools.demo.scenes import RIGHT, scenes
from tools.demo.sounds import RATE
from tools.demo.voice import Kokoro

DEMO = Path(__file__).parents[2] / "sebench" / "demo"
STEP = 16  # FLAC stores none of the low bits that this leaves empty, which saves a third of the size
CORPUS = "kokoro_synthetic"


class Writer:
    def __init__(self, root):
        self.root, self.rows, self.made = root, defaultdict(list), []
        self.paths, self.atomic = {}, {}  # of the audio written so far, and each edit's own row

    def add(self, scene):
        kinds = [edit.anchor["type"] for edit in scene.edits]
        task = f"{kinds[0] if len(kinds) == 1 else 'compositional'}_editing"
        language = "zh" if scene.source.voice.startswith("z") else "en"
        sample_id = f"{language}_{scene.edits[0].name if len(kinds) == 1 else '_'.join(kinds)}"
        folder = "audio/source" if task.split("_")[0] in ("speaker", "acoustic", "compositional") else "audio"
        row = {
            "sample_id": sample_id,
            "task": task,
            "audio_path": self._shared(f"data/{task}/{folder}", sample_id, scene.source),
            "instruction": (" " if language == "en" else "").join(edit.instruction[language] for edit in scene.edits),
            "transcript": scene.transcript or scene.source.text,
            "language": language,
            "source_dataset": CORPUS,
            "duration_tag": "short",
            "source_duration_sec": round(scene.source.seconds, 3),
            "benchmark_version": "demo",
            "derived_from_sample_id": None,
            "revision_reason": "synthetic_demo",
        }
        if len(kinds) == 1:
            row |= self._anchored(scene.edits[0], row)
            self.atomic[id(scene.edits[0])] = row
        else:
            row |= self._composed(scene.edits, row)
        self.rows[task].append(row)
        self._note("source", row, row["audio_path"], scene.source, "The source.")
        for system, take, how in (("good", scene.good, RIGHT), ("poor", scene.poor, scene.fault)):
            path = take and self._audio(f"systems/{system}/{task}/{sample_id}.flac", take)
            self._note(system, row, path, take, how)

    def finish(self):
        files = {f"data/{task}/samples.jsonl": rows for task, rows in self.rows.items()} | {"made.jsonl": self.made}
        for name, lines in files.items():
            text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
            (self.root / name).write_bytes(text.encode())

    def _anchored(self, edit, row):
        anchor, beside = dict(edit.anchor), dict(edit.beside)
        if edit.reference:
            kind = anchor["type"]
            folder = f"data/{kind}_editing/audio/{'reference' if kind == 'speaker' else 'target_reference'}"
            path = self._shared(folder, row["sample_id"], edit.reference)
            beside["reference_duration_sec"] = round(edit.reference.seconds, 3)
            if kind == "speaker":
                anchor |= {"source_wav": row["audio_path"], "reference_wav": path}
                beside["reference_audio_path"] = path
            else:
                anchor["target_reference_path"] = path
        return {"anchor": anchor} | beside

    def _composed(self, edits, row):
        components = [self._component(edit, row) for edit in edits]
        base = self.atomic.get(id(edits[0]), row)
        return {
            "difficulty": {2: "two_way", 3: "three_way"}[len(edits)],
            "combo_type": "+".join(component["component_type"] for component in components),
            "base_task": components[0]["edit_type"],
            "base_component": components[0]["component_type"],
            "base_sample_id": base["sample_id"],
            "base_audio_path": base["audio_path"],
            "component_sample_ids": [component["source_sample_id"] for component in components],
            "components": components,
        }

    def _component(self, edit, row):
        fields = self._anchored(edit, row)
        anchor, kind = fields["anchor"], edit.anchor["type"]
        for name in ("source_emotion", "source_condition"):  # the release's component anchors lack these
            anchor.pop(name, None)
        return {
            "component_type": kind,
            "edit_type": f"{kind}_editing",
            "source_sample_id": self.atomic.get(id(edit), row)["sample_id"],
            "source_dataset": CORPUS,
            "source_language": row["language"],
            "source_benchmark_version": "demo",
            "source_duration_sec": row["source_duration_sec"],
            "source_instruction": edit.instruction[row["language"]],
            **{name: value for name, value in fields.items() if name not in ("speaker", "subset")},
            **({"target_reference_path": anchor["target_reference_path"]} if kind == "acoustic" else {}),
        }

    def _note(self, system, row, path, take, how):
        line = {"system": system, "task": row["task"], "sample_id": row["sample_id"], "path": path, "how": how}
        manner = {"emotion": take.emotion, "style": take.style, "events": take.events} if take else {}
        self.made.append(line | {"right": how.startswith(RIGHT)} | manner)

    def _shared(self, folder, name, take):
        """Rows of one task share a file, named after the first of them."""
        key = folder, take.samples.tobytes()
        if key not in self.paths:
            self.paths[key] = self._audio(f"{folder}/{name}.flac", take)
        return self.paths[key]

    def _audio(self, name, take):
        samples = take.samples / max(1, np.abs(take.samples).max() / 0.98)
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        steps = np.round(samples * 32768 / STEP).astype(np.int16) * STEP
        soundfile.write(self.root / name, steps, RATE, compression_level=1.0)
        return name


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", type=Path, help="the voices folder of the kokoro-js package")
    parser.add_argument("--cache", type=Path, default=Path("build/kokoro"), help="where speech is kept between runs")
    options = parser.parse_args()
    all_scenes = list(scenes(Kokoro(options.voices, options.cache).say))
    for folder in ("data", "systems"):
        shutil.rmtree(DEMO / folder, ignore_errors=True)
    writer = Writer(DEMO)
    for scene in all_scenes:
        writer.add(scene)
    writer.finish()


if __name__ == "__main__":
    main()
