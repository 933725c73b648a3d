"""Draw samples for listeners, and write the blind page that they answer in.

The page holds no verdict, system name, sample id or instruction, since ids and instructions name the target emotion.
"""

import random
from collections import defaultdict
from itertools import zip_longest

from sebench.audit.answers import ANSWERS_FORMAT, fingerprint, token
from sebench.audit.queries import Query, queries
from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import TASKS, Task, short_name
from sebench.benchmarks.selection import Selection
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.errors import SebenchError
from sebench.files import digest
from sebench.progress import Progress
from sebench.report.html.clips import FOR_LISTENERS, Recording, encode_all, recordings
from sebench.report.html.document import document
from sebench.run.records import Run, ScoredRow


def draw(run: Run, size: int, seed: int = 0, selection: Selection | None = None) -> list[ScoredRow]:
    """Tasks get equal shares. Within a task every sample has the same chance, so agreement needs no reweighting."""
    selection = selection or Selection()
    by_task = defaultdict[Task, list[ScoredRow]](list)
    for sample, entry in run.rows:
        wanted = sample.task in selection.tasks and selection.language in (None, sample.language)
        if wanted and sample.output_hash and sample.target is not None:
            by_task[sample.task].append((sample, entry))
    if not by_task:
        raise SebenchError("No selected sample of this run has both audio and a verdict, so there is nothing to audit.")
    turns = [row[0].task for rank in zip_longest(*by_task.values()) for row in rank if row][:size]
    generator = random.Random(seed)
    return [row for task in TASKS for row in _in_proportion(by_task[task], turns.count(task), generator)]


def blind_page(run: Run, drawn: list[ScoredRow], progress: Progress | None = None) -> str:
    run_id, played, items = fingerprint(run), list[Recording](), []
    for sample, entry in drawn:
        asked = queries(parse_row(entry.row))
        roles = {"output", *(role for query in asked for role in query.compare_with)}
        # Each use gets a number of its own, or the page's source would show which outputs are copies.
        own = {role: found for role, found in recordings(run, sample, entry).items() if role in roles}
        items.append(
            {
                "token": token(run_id, sample),
                "task": short_name(sample.task),
                "language": sample.language,
                "clips": {role: len(played) + number for number, role in enumerate(own)},
                "queries": [*map(_shown, asked)],
            }
        )
        played += own.values()
    encoded, problems = encode_all(played, FOR_LISTENERS, progress or Progress())
    if lost := next((one for one in played if one.id not in encoded), None):
        advice = "Listeners must hear what was scored: put the audio back, or score it again."
        raise SebenchError(f"{lost.path or 'A file'} {problems[lost]}. {advice}")
    data = {"format": ANSWERS_FORMAT, "run": run_id, "page": digest(items)[:16], "items": items}
    return document("audit", "Listening audit", data, [encoded[one.id].mp3 for one in played])


def _shown(query: Query) -> dict[str, object]:
    """All but the answer that passes."""
    parts = {"id": query.id, "text": query.text, "quote": query.quote, "choices": query.choices}
    return parts | {"clips": query.compare_with, "aspect": query.checks in ASPECTS}


def _in_proportion(rows: list[ScoredRow], count: int, generator: random.Random) -> list[ScoredRow]:
    """Even steps from a random start, through rows sorted by language and verdict; then shuffled."""
    if not count:
        return []
    ordered = generator.sample(rows, len(rows))
    ordered.sort(key=lambda row: (row[0].language, bool(row[0].target), bool(row[0].preservation)))
    start = generator.randrange(len(rows))
    return generator.sample([ordered[(start + step * len(rows)) // count] for step in range(count)], count)
