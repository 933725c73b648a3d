"""A folder in the release's layout."""

import os
from dataclasses import dataclass
from pathlib import Path

from sebench.benchmarks.formats import read_samples
from sebench.benchmarks.samples import Sample
from sebench.benchmarks.selection import Selection
from sebench.errors import SebenchError
from sebench.files import is_present


@dataclass(frozen=True)
class Benchmark:
    data: Path  # holds <task>/samples.jsonl
    samples: list[Sample]  # the selected ones, in dataset order
    samples_file: Path | None = None
    unselected_ids: frozenset[str] = frozenset()  # of the other rows that were read

    def locate(self, sample: Sample, written: str) -> Path:
        """Where a path in a row points: beside its samples file if something is there, else under the root."""
        beside = self.samples_file.parent if self.samples_file else self.data / sample.task
        if os.path.exists(os.path.join(beside, written)):  # noqa: PTH110, PTH118 (pathlib is slow at 47,000 rows)
            return beside / written
        return self.data / written[5:] if written.startswith("data/") else self.data.parent / written


def data_folder(root: Path) -> Path:
    """`root/data`, or `root` if it is that folder itself."""
    return (root if any(_existing(root).glob("*_editing/samples.jsonl")) else root / "data").absolute()


def load_benchmark(root: Path, selection: Selection, of_user: bool = True) -> Benchmark:
    """Unless it is a folder `of_user`, `root` is where downloads will go: a file of samples needs nothing in it yet."""
    file = selection.samples_file
    if file:
        every = read_samples(file, _existing(root) if of_user else None)
        if every[0].from_table:
            data = file.absolute().parent
        else:
            data = data_folder(root) if of_user else root.absolute() / "data"
    else:
        data = data_folder(root)
        files = [path for task in selection.tasks if is_present(path := data / task / "samples.jsonl")]
        if not files:
            advice = "A flat table goes after --samples."
            raise SebenchError(f"{root} holds no data/<task>/samples.jsonl for the selected tasks. {advice}")
        every = [sample for path in files for sample in read_samples(path)]
    samples = selection.apply(every)
    if not samples:
        raise SebenchError(f"No sample in {file or data} matches the selection.")
    unselected = frozenset(sample.sample_id for sample in every) - {sample.sample_id for sample in samples}
    return Benchmark(data, samples, file and file.absolute(), unselected)


def _existing(root: Path) -> Path:
    if not root.is_dir():
        raise SebenchError(f"The dataset folder {root} does not exist.")
    return root
