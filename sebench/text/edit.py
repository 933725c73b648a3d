"""Where a content edit falls, and what was said there."""

from bisect import bisect_left
from typing import NamedTuple

from rapidfuzz.distance import Indel

from sebench.questions.question import Language
from sebench.text.align import Alignment, Block, Side, align

CONTEXT_UNITS = 3  # a deletion's place is recognised by a word this near it
SURPLUS_UNITS = 2
LOST_NEIGHBOURS = 1
SLIP_SIMILARITY = 0.5  # of spellings, or of pinyin


class Site(NamedTuple):
    units: range  # of the text that was aligned with the speech; empty where the other text has words and it has none
    other_units: int  # how many the other text has here


class Outcome(NamedTuple):
    """The speech, against one of the two texts."""

    alignment: Alignment
    sites: list[Site]

    @property
    def rest_units(self) -> int:
        return len(self.alignment.expected.units) - sum(len(site.units) for site in self.sites)

    def rest_errors(self) -> dict[Block, int]:
        """Errors outside the sites. A site answers for its own words, and as many more as the other text has."""
        room, found = [site.other_units for site in self.sites], {}
        for block in (block for block in self.alignment.blocks if block.errors):
            inside = sum(_overlap(site.units, block.expected) for site in self.sites)
            surplus = max(len(block.heard) - len(block.expected), 0)
            for index, site in enumerate(self.sites):
                taken = min(surplus, room[index]) * _touch(site.units, block.expected)
                surplus, room[index] = surplus - taken, room[index] - taken
            found[block] = len(block.expected) - inside + surplus
        return found

    def errors_beyond(self, change: Alignment) -> int:
        """The errors outside the sites, as far as the speech differs there from the source's too.

        `change` aligns what was heard in the source with what was heard here.
        """
        expected, heard, left = self.alignment.expected, self.alignment.heard, 0
        for block, errors in self.rest_errors().items():
            there = (one for one in change.blocks if _touch(_same_place(one.heard, change.heard, heard), block.heard))
            changed = sum(one.errors for one in there if not _is_same_slip(one, change, expected.at(block.expected)))
            left += min(errors, changed)
        return left

    def heard_at_sites(self) -> list[int]:
        """The units of the speech that say the sites' words."""
        equal = (block for block in self.alignment.blocks if not block.errors)
        pairs = (pair for block in equal for pair in zip(block.expected, block.heard, strict=True))
        return [heard for expected, heard in pairs if any(expected in site.units for site in self.sites)]

    def wrong_at_sites(self) -> Block | None:
        """The first place at which a site does not say this text."""
        blocks = self.alignment.blocks
        lost = len(blocks) == 1  # nothing of the sentence was heard, so there is no site
        spoilt = (
            block for block in blocks if block.errors and (lost or any(_spoils(block, one) for one in self.sites))
        )
        return next(spoilt, None)


def _is_same_slip(block: Block, change: Alignment, right: list[str]) -> bool:
    """Whether the source is misheard here too, and the output is near that or the right words: `Prin` for `Prynne`."""
    before, after = change.expected.at(block.expected), change.heard.at(block.heard)
    is_alike = any(
        Indel.normalized_similarity("".join(one), "".join(after)) >= SLIP_SIMILARITY for one in (before, right)
    )
    return is_alike and block.errors <= CONTEXT_UNITS and bool(right) and not set(before) <= set(right)


def _spoils(block: Block, site: Site) -> bool:
    if not _touch(site.units, block.expected):
        return False
    if _overlap(site.units, block.expected) or block.kind == "insert":
        return True
    if site.units:
        return False
    # Words should be gone from here. Their neighbours may be misheard and one lost, but not joined by as much again.
    reach = max(site.units.start - block.expected.start, block.expected.stop - site.units.stop)
    surplus = len(block.heard) - len(block.expected)
    is_cut = block.kind == "delete" and block.errors > LOST_NEIGHBOURS
    return is_cut or reach > CONTEXT_UNITS or surplus >= min(site.other_units, SURPLUS_UNITS)


def sounds_the_same(original: str, target: str, language: Language) -> bool:
    return not align(original, target, language, by_sound=True).errors


def outcome(text: str, other: str, heard: str, language: Language) -> Outcome:
    """Align the speech with `text`, and mark where `text` differs from `other`."""
    change, found = align(text, other, language, by_sound=True), align(text, heard, language)
    sites = [
        Site(_same_place(block.expected, change.expected, found.expected), len(block.heard))
        for block in change.blocks
        if block.errors
    ]
    return Outcome(found, sites)


def _same_place(units: range, side: Side, other: Side) -> range:
    """Two alignments of one text may spell its tokens with different numbers of units."""
    first = side.owners[units.start] if units.start < len(side.owners) else len(side.tokens)
    last = side.owners[units.stop - 1] + 1 if units else first
    return range(bisect_left(other.owners, first), bisect_left(other.owners, last))


def _overlap(one: range, other: range) -> int:
    return max(0, min(one.stop, other.stop) - max(one.start, other.start))


def _touch(one: range, other: range) -> bool:
    return one.start <= other.stop and other.start <= one.stop
