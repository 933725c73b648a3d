import json
import random
from pathlib import Path

import pytest

from sebench.audit.agreement import agreement, cohen_kappa
from sebench.audit.answers import Answers, fingerprint, read_answers, token
from sebench.audit.queries import queries
from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.errors import SebenchError
from sebench.run.folder import as_run
from tools.fixtures.audible_runs import table_run
from tools.fixtures.made_up_runs import made_up_run

RUN = made_up_run(size=120, missing=0)


def listener(run, name, hears):
    """`hears(sample, query)` is the listener's verdict: True, False, "unsure", or None for no answer."""
    run_id, answers = fingerprint(run), {}
    for sample, entry in zip(run.samples, run.dataset, strict=True):
        for query in queries(parse_row(entry.row)):
            wrong = next(choice for choice in query.choices if choice != query.passes)
            if answer := {True: query.passes, False: wrong, "unsure": "unsure"}.get(hears(sample, query)):
                answers.setdefault(token(run_id, sample), {})[query.id] = answer
    return {"format": 1, "run": run_id, "sitting": name, "listener": name, "answers": answers}


def as_the_run(sample, query):
    return sample.kept[query.checks] if query.checks in ASPECTS else getattr(sample, query.checks)


def against_the_run(sample, query):
    return not as_the_run(sample, query)


def heard(*listeners, **options):
    return agreement(RUN, [Answers(**listener(RUN, str(n), hears)) for n, hears in enumerate(listeners)], **options)


def saved(folder, answers):
    (path := folder / f"{answers['listener']}.json").write_text(json.dumps(answers))
    return path


# From scikit-learn 1.9's cohen_kappa_score.
@pytest.mark.parametrize(
    ("cells", "kappa"),
    [((20, 5, 10, 15), 0.4), ((45, 15, 25, 15), 0.130435), ((1, 14, 9, 2), -0.708571), ((7, 3, 0, 0), 0.0)],
)
def test_kappa_matches_scikit_learn(cells, kappa):
    pairs = (True, True), (True, False), (False, True), (False, False)
    assert cohen_kappa(pair for pair, count in zip(pairs, cells, strict=True) for _ in range(count)) == kappa


def test_kappa_is_undefined_when_both_sides_never_vary():
    assert cohen_kappa([(True, True)] * 5) is None
    assert cohen_kappa([]) is None


def test_a_noisy_listener_gets_scikit_learns_figures_on_each_task():
    metrics, generator = pytest.importorskip("sklearn.metrics"), random.Random(1)
    ears = {sample.key: sample.target != (generator.random() < 0.3) for sample in RUN.samples}
    found = heard(lambda sample, _: ears[sample.key])
    assert len(found.tasks) == 8
    for task, own in found.tasks.items():
        ours, theirs = zip(*((one.target, ears[one.key]) for one in RUN.samples if one.task == task), strict=True)
        table = metrics.confusion_matrix(ours, theirs)
        assert own["target"].kappa == pytest.approx(metrics.cohen_kappa_score(ours, theirs), abs=1e-6)
        assert own["target"].agreement == pytest.approx(metrics.accuracy_score(ours, theirs), abs=1e-6)
        assert (own["target"].only_run_passes, own["target"].only_listeners_pass) == (table[1, 0], table[0, 1])
    disputed = {one.sample_id for one in found.disputes if one.verdict == "target"}
    assert disputed == {sample.sample_id for sample in RUN.samples if sample.target != ears[sample.key]}


def test_the_majority_decides_and_a_tie_is_left_out():
    three = heard(as_the_run, as_the_run, against_the_run).overall["target"]
    assert (three.samples, three.kappa, three.between_listeners) == (
        len(RUN.samples),
        1,
        pytest.approx(1 / 3, abs=1e-6),
    )
    two = heard(as_the_run, against_the_run).overall["target"]
    assert (two.samples, two.undecided, two.agreement) == (0, len(RUN.samples), None)


def test_cannot_tell_is_no_vote():
    found = heard(as_the_run, lambda *_: "unsure").overall["preservation"]
    assert (found.samples, found.agreement, found.between_listeners) == (len(RUN.samples), 1, None)


def test_a_compositional_sample_needs_every_component_answered_and_passed():
    failing = heard(lambda _, query: query.id != "edit2").tasks["compositional_editing"]["target"]
    passes = sum(sample.target for sample in RUN.samples if sample.components)
    assert (failing.only_run_passes, failing.only_listeners_pass) == (passes, 0)
    partial = heard(lambda _, query: None if query.id == "edit2" else False).tasks["compositional_editing"]["target"]
    assert partial.samples == 0


def test_the_official_verdicts_can_be_checked():
    found = heard(as_the_run, rules="official")
    differing = sum(sample.target != sample.official.target for sample in RUN.samples)
    assert sum(one.verdict == "target" for one in found.disputes) == differing > 0
    assert found.tasks["content_editing"]["preservation"].samples == 0  # the official rules have none there


def test_each_aspect_is_set_against_the_listeners_on_the_rows_that_must_keep_it():
    found = heard(lambda sample, query: query.id == "pace" or as_the_run(sample, query))
    paces = [sample.kept["pace"] for sample in RUN.samples if "pace" in sample.kept]
    pace = found.overall["pace"]
    assert (pace.samples, pace.only_listeners_pass, pace.only_run_passes) == (len(paces), paces.count(False), 0)
    assert [one.verdict for one in found.disputes] == ["pace"] * paces.count(False) != []
    assert [found.overall[aspect].kappa for aspect in ("voice", "pitch", "sound")] == [1, 1, 1]
    assert list(found.tasks["speaker_editing"]) == ["target", "preservation", "sound"]


def test_answers_saved_before_aspects_were_asked_about_still_read(tmp_path):
    answers = listener(RUN, "ann", lambda sample, query: None if query.id in ASPECTS else as_the_run(sample, query))
    found = agreement(RUN, read_answers([saved(tmp_path, answers)], RUN))
    assert {name: own.agreement for name, own in found.overall.items()} == {"target": 1, "preservation": 1}


def test_aspects_are_left_aside_where_the_run_has_no_verdict_on_them():
    stored = as_run(Path(__file__).parents[1] / "stored" / "format-1" / "run")
    found = agreement(stored, [Answers(**listener(stored, "ann", lambda *_: True))])
    assert list(found.overall) == list(heard(as_the_run, rules="official").overall) == ["target", "preservation"]


def test_a_row_with_no_edit_has_no_target_to_agree_on(tmp_path):
    run = table_run(tmp_path)
    found = agreement(run, [Answers(**listener(run, "ann", as_the_run))])
    assert list(found.tasks["no_editing"]) == ["preservation", *ASPECTS]


def test_a_file_with_no_answer_is_no_listener():
    found = heard(as_the_run, lambda *_: None)
    assert (found.listeners, found.without_answers) == (["0"], ["1"])


def test_answers_for_another_run_are_refused(tmp_path):
    path = saved(tmp_path, listener(made_up_run(size=120, seed=1, missing=0), "ann", as_the_run))
    with pytest.raises(SebenchError, match=r"ann\.json answers an audit of another run"):
        read_answers([path], RUN)


def test_one_listener_is_not_counted_twice(tmp_path):
    path = saved(tmp_path, listener(RUN, "ann", as_the_run))
    with pytest.raises(SebenchError, match="saved by one listener"):
        read_answers([path, path], RUN)


def test_a_file_with_a_byte_order_mark_and_crlf_reads_the_same(tmp_path):
    answers = listener(RUN, "ann", as_the_run)
    (path := tmp_path / "a.json").write_text(json.dumps(answers, indent=1), "utf-8-sig", newline="\r\n")
    assert read_answers([path], RUN) == [Answers(**answers)]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:100].encode(), "not a file saved by the audit page"),
        (lambda text: b"<!doctype html>", "not a file saved by the audit page"),
        (lambda text: text.encode("utf-16"), "not UTF-8"),
        (lambda text: text.replace('"yes"', '"maybe"').encode(), "not an answer that the page offers"),
        (lambda text: text.replace('"format": 1', '"format": 3').encode(), "Upgrade sebench"),
        (lambda text: b" " * 17 * 2**20, "over the limit"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, damage, message):
    (path := tmp_path / "a.json").write_bytes(damage(json.dumps(listener(RUN, "ann", as_the_run))))
    with pytest.raises(SebenchError, match=rf"a\.json.*{message}"):
        read_answers([path], RUN)
