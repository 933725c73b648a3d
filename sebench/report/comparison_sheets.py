"""A comparison as tables of text."""

from sebench.benchmarks.samples import short_name
from sebench.phrases import counted, listed
from sebench.report.causes import RULES_LABELS
from sebench.report.comparison import Comparison, Contrast
from sebench.report.published import PUBLISHED_LABEL
from sebench.report.sheets import Line, Sheet
from sebench.report.wording import NO_VALUE, p_text, percent, points, rate_text
from sebench.run.records import OFFICIAL_LABEL, VerdictName
from sebench.stats import ALPHA, Difference


def comparison_sheets(comparison: Comparison) -> list[Sheet]:
    sheets = [sheet for name in comparison.names[1:] for sheet in run_sheets(comparison, name)]
    return sheets + ([published_sheet(comparison)] if comparison.published else [])


def run_sheets(comparison: Comparison, name: str) -> list[Sheet]:
    """One run against the base: the joint, then the two verdicts behind it."""
    contrasts = [contrast for contrast in comparison.contrasts if contrast.name == name]
    setting = f"(%) of {comparison.names[0]} (A) and {name} (B), under {RULES_LABELS[comparison.rules]}"
    joint = Sheet(
        f"Joint success {setting}",
        ["Task", "n", "A", "B", "B - A", "95% CI", "adj. p ", "Won", "Lost"],
        [_line(contrast, _joint_cells(contrast.differences.get("joint"))) for contrast in contrasts],
    )
    halves = Sheet(
        f"Target and preservation {setting}",
        ["Task", "Target\nA", "B", "B - A", "adj. p ", "Preserv.\nA", "B", "B - A", "adj. p "],
        [_line(one, _half_cells(one, "target") + _half_cells(one, "preservation")) for one in contrasts],
    )
    return [joint, halves]


def published_sheet(comparison: Comparison) -> Sheet:
    rows = []
    for standing in comparison.published:
        details = [part for part in (standing.subset, standing.language) if part not in ("", "both")]
        rows.append(Line([", ".join([short_name(standing.task), *details]), "", "", "", ""], strong=True))
        for name, own in standing.ours.items():
            figures = [
                _exact(one.rate) if one.rate is not None else rate_text(one)
                for one in (own.target, own.preservation, own.joint)
            ]
            rows.append(Line([name, f"sebench, n = {own.joint.total:,}", *figures], indented=True, strong=True))
        for one in standing.figures:
            figures = [_exact(share) for share in (one.target, one.preservation, one.joint)]
            rows.append(Line([one.system, one.source.replace("; joint from arXiv", ","), *figures], indented=True))
    title = f"Success (%): ours under {OFFICIAL_LABEL}; the rest {PUBLISHED_LABEL}"
    return Sheet(title, ["System", "Source", "Target", "Preserv.", "Joint"], rows, text_columns=2)


def finding(comparison: Comparison, name: str) -> str:
    """The answer to "is it really better?", in a sentence."""
    joints = {
        short_name(contrast.task) if contrast.task else "the mean over tasks": found
        for contrast in comparison.contrasts
        if contrast.name == name and (found := contrast.differences.get("joint"))
    }
    base = comparison.names[0]
    if not joints:
        return f"No sample has a joint verdict in both {name} and {base}."
    if not any(found.gained or found.lost for found in joints.values()):
        return f"No difference: {name} and {base} have the same joint verdict on every sample compared."
    better = [label for label, found in joints.items() if found.significant and found.difference > 0]
    worse = [label for label, found in joints.items() if found.significant and found.difference < 0]
    claims = [f"{word} on {listed(labels)}" for word, labels in (("better", better), ("worse", worse)) if labels]
    if not claims:
        widest = max(joints.values(), key=lambda found: found.pairs)
        basis = f"{counted(widest.pairs, 'sample')} from {counted(widest.sources, 'source')}"
        return f"On {basis}, no difference in joint success between {name} and {base} is significant."
    return f"Against {base}, the joint success of {name} is significantly {', and '.join(claims)}."


def method_note(comparison: Comparison) -> str:
    if not (tests := sum(len(contrast.differences) for contrast in comparison.contrasts)):
        return ""
    return (
        f"p is from a paired sign-flip test over sources, adjusted for {counted(tests, 'test')} (weighted Holm); "
        f"* marks {ALPHA} or less. Intervals are not adjusted. Won and Lost count what only B, or only A, passes."
    )


def _exact(share: float | None) -> str:
    """Two decimals, as the figures were published."""
    return NO_VALUE if share is None else f"{100 * share:.2f}"


def _line(contrast: Contrast, figures: list[str]) -> Line:
    label = short_name(contrast.task) if contrast.task else f"mean of {len(contrast.tasks)}"
    return Line([label, *figures], ruled=contrast.task is None)


def _joint_cells(found: Difference | None) -> list[str]:
    if found is None:
        return ["0", *[NO_VALUE] * 3, "unscored", "", "", ""]
    *rates, p = _figures(found)
    interval = " to ".join(map(points, found.interval))
    return [f"{found.pairs:,}", *rates, interval, p, f"{found.gained:,}", f"{found.lost:,}"]


def _half_cells(contrast: Contrast, verdict: VerdictName) -> list[str]:
    found = contrast.differences.get(verdict)
    return _figures(found) if found else [*[NO_VALUE] * 3, ""]


def _figures(found: Difference) -> list[str]:
    p = p_text(found.p_adjusted) + ("*" if found.significant else " ")
    return [percent(found.base_rate), percent(found.rate), points(found.difference), p]
