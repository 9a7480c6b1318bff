"""Whether a figure that the evidence does state is said of the right thing, and as the right limit."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from retrieval.rows import Row
from voice_agent.checking.evidence import Statement, Statements, Stems, stems
from voice_agent.checking.figures import in_base_unit, with_elided_units
from voice_agent.english.figures import Figure, read_figures, tidied
from voice_agent.english.polarity import BOUND_WORDS, Bound, bound_between, is_negated

# Set on the tuning half of benchmarks.meaning_check.
_QUESTION_SHARE = 0.6
_OWN_WORDS_COUNT = 2.0
_MARGIN = 1.0
_WORD_IN_HEADING = 0.9
_MOST_OF_A_CLAIM = 0.5
_WORDS_OF_A_NAME = 2

_GIVES = (
    r"(?i)(?:\b(?:is|are|costs?|lasts?|takes?|needs?|requires?)|['’]s)"
    r"(?: (?:only|just|about|an?|at least|up to))* [$€£]?$"
)
_ABOUT_THE_CALLER = r"(?i)\b(?:your|if|since|because)\b"
_BOUND_WORDS = stems(BOUND_WORDS)
_CLAUSE_START = re.compile(r"[;,] | and | but ")
_AMOUNTS = ("duration", "percent", "dollar", "euro", "pound")
"""Times and addresses are left out: their clauses are too often cut in the wrong place."""
_SUBJECT = r".+? (?:must|can|may|will|should|has to|have to) "
_RANGE_JOINT = r"\.? ?(?:to|-|–) ?[$€£]?"
_NEW_SUBJECT = re.compile(r", (?:and|but|so) (?=(?:you|we|they|there)\b)")
_CLAUSE_BREAK = re.compile(r"[;,] | (?:and|or|but|while|whereas|with|against|versus|than|not) ")


@dataclass(frozen=True)
class Slot:
    """A figure with what its sentence says of it, leaving out what is said of others of its kind."""

    figure: Figure
    kind: str
    words: Stems
    bound: Bound | None
    is_the_point: bool
    """Whether its clause is there to give it, as in "the fee is $5", and not about the caller."""

    def states(self, other: Slot) -> bool:
        return (
            in_base_unit(self.figure.value, self.figure.unit)[0]
            == (in_base_unit(other.figure.value, other.figure.unit)[0])
        )


def _kind(figure: Figure) -> str:
    """Figures of one kind can be mistaken for each other."""
    value, unit = in_base_unit(figure.value, figure.unit)
    if unit in ("second", "month") and isinstance(value, Decimal):
        return "duration"
    return "number" if unit in ("bare", "cell", "count") else unit


def _cut(text: str, one: Figure, other: Figure) -> int:
    """Where the clause of one figure gives way to that of the next."""
    breaks = list(_CLAUSE_BREAK.finditer(text, one.start + 1, other.start))
    if not breaks:  # A phone number's label comes before it: "800-555-0100 TTY 800-555-0101".
        return min(one.start + len(one.text), other.start) if one.unit == "phone" else other.start
    strong = [each for each in breaks if each[0] == "; " or text[each.end() :].startswith(("and ", "but "))]
    return (strong[0] if strong else breaks[-1]).start()


def _is_range(text: str, low: Figure, high: Figure) -> bool:
    return bool(re.fullmatch(_RANGE_JOINT, text[low.start + len(low.text) : high.start]))


def _is_quantity(figure: Figure) -> bool:
    is_street_number = figure.unit == "count" and re.search(r"\d [A-Z][a-z]", figure.text)
    return not (figure.casual or is_street_number or figure.unit in ("label", "code", "weekday"))


@lru_cache(maxsize=4096)
def slots_in(sentence: str) -> tuple[Slot, ...]:
    text = tidied(sentence)
    figures = list(filter(_is_quantity, with_elided_units(text, read_figures(text))))
    return tuple(slot for kind in dict.fromkeys(map(_kind, figures)) for slot in _slots(text, figures, kind))


def _slots(text: str, figures: list[Figure], kind: str) -> Iterator[Slot]:
    alike = [each for each in figures if _kind(each) == kind]
    cuts = [0, *(_cut(text, one, other) for one, other in pairwise(alike)), len(text)]
    left_out = _BOUND_WORDS.union(*(stems(each.text) for each in alike))
    opening = text[: alike[0].start]
    first_clause = _CLAUSE_START.split(opening)[-1]
    preamble = opening.removesuffix(first_clause)
    subject = re.match(_SUBJECT, first_clause)
    pairs = zip(pairwise(alike), cuts, strict=False)
    range_starts = {high.start: start for (low, high), start in pairs if _is_range(text, low, high)}
    for figure, (start, end) in zip(alike, pairwise(cuts), strict=True):
        before, after = text[start : figure.start], text[figure.start : end]
        # In "you wait 4 years for X and 2 years for Y", the second clause borrows the first one's subject.
        lead = text[range_starts.get(figure.start, start) : figure.start]
        borrowed = preamble if stems(lead) - left_out else opening
        # In "the builder must start in 30 days and finish in 6 months", it borrows the builder.
        if subject and before.startswith(" and ") and not re.match(_SUBJECT, before):
            borrowed += subject[0]
        clause = _CLAUSE_START.split(before)[-1]
        past_unit = after.split()[len(figure.text.lstrip("$€£ ").split()) :]
        is_the_point = re.search(_GIVES, before) and not re.search(_ABOUT_THE_CALLER, before)
        yield Slot(
            figure,
            kind,
            stems(f"{borrowed} {lead}{after}") - left_out,
            bound_between(clause, " ".join(past_unit)),
            bool(is_the_point) and not is_negated(before),
        )


def _neighbour_named(
    said: Slot, alike: list[tuple[Slot, Statement]], question: Stems
) -> tuple[Slot, Statement] | None:
    """The next clause or table row, if the claim has its words and none of those that go with the figure."""
    owners = [pair for pair in alike if pair[0].states(said)]
    if len(owners) != 1:
        return None
    [(own, statement)] = owners
    row = Row.parse(statement.text)
    for slot, other in alike:
        other_row = row and other.passage is statement.passage and Row.parse(other.text)
        if row and other_row:
            ours, theirs = (stems(re.sub(r"\d", "", each.label)) for each in (row, other_row))
        elif other is statement and said.kind in _AMOUNTS:
            ours, theirs = own.words, slot.words
        else:
            continue
        only_ours, only_theirs = ours - theirs, theirs - ours
        if only_ours and said.words & only_theirs and only_ours.isdisjoint(said.words | question):
            return slot, other
    return None


@dataclass(frozen=True)
class Misplaced:
    figure: str
    objection: str
    statement: Statement

    @classmethod
    def in_place_of(cls, said: Slot, slot: Slot, statement: Statement) -> Misplaced:
        return cls(said.figure.text, f"the evidence gives {slot.figure.text} for this", statement)


class Placement:
    def __init__(self, statements: Statements, question: Stems) -> None:
        self._statements, self._question = statements, question
        self._slots = [(slot, each) for each in statements.all for slot in slots_in(each.text)]

    def _fit(self, said: Slot, slot: Slot, statement: Statement) -> float:
        def held(words: Stems) -> float:
            in_heading = (words & statement.context) - slot.words
            return weight(words & slot.words) + _WORD_IN_HEADING * weight(in_heading)

        weight = self._statements.weight
        asked = held(self._question - said.words) + self._statements.topicality(statement, self._question)
        return held(said.words) + _QUESTION_SHARE * asked / 2

    def fault(self, claim: str, results: Set[str], callers: Set[str], spoken: str) -> Misplaced | None:
        """The first figure of `claim` that the evidence puts otherwise.

        `results` are those of sums. One of the `callers` own is wrong only where it is given as the fact.
        `spoken` is the reply so far.
        """
        # "It comes within 30 days, and you can appeal": the appeal says nothing of the 30 days.
        first, *rest = _NEW_SUBJECT.split(claim)
        text = ", and ".join([first, *filter(slots_in, rest)])
        said_slots, spliced = slots_in(text), list(self._spliced_ends(text))
        earlier = slots_in(spoken)
        for said in said_slots:
            if said.figure.text in results or (said.figure.text in callers and not said.is_the_point):
                continue
            alike = sorted(
                (pair for pair in self._slots if pair[0].kind == said.kind),
                key=lambda pair: -self._fit(said, *pair),
            )
            own = next((pair for pair in alike if pair[0].states(said)), None)
            if own and self._is_reversed(said, *own):
                objection = f"the evidence gives this figure as a {own[0].bound}, not a {said.bound}"
                return Misplaced(said.figure.text, objection, own[1])
            rival = alike[0] if alike and alike[0] is not own else None
            # The ends of a range are said of one thing, so neither excuses the other.
            beside = (said,) if said in spliced else said_slots
            is_echo = not own and said.figure.text in callers
            if rival and (
                self._covers(said, *rival)
                if is_echo
                else own and self._fits_better(said, (*beside, *filter(rival[0].states, earlier)), own, rival)
            ):
                return Misplaced.in_place_of(said, *rival)
            if neighbour := _neighbour_named(said, alike, self._question):
                return Misplaced.in_place_of(said, *neighbour)
        return None

    def _spliced_ends(self, claim: str) -> Iterator[Slot]:
        """Both ends of each range, such as "10% to 20%", that no one passage states."""
        for ends in pairwise(slots_in(claim)):
            low, high = ({each.passage_id for slot, each in self._slots if slot.states(end)} for end in ends)
            if _is_range(tidied(claim), ends[0].figure, ends[1].figure) and low.isdisjoint(high):
                yield from ends

    def _covers(self, said: Slot, slot: Slot, statement: Statement) -> bool:
        known = said.words & self._statements.words
        held = known & (slot.words | statement.context)
        return self._statements.weight(held) >= _MOST_OF_A_CLAIM * self._statements.weight(known)

    def _is_reversed(self, said: Slot, slot: Slot, statement: Statement) -> bool:
        return bool(said.bound and slot.bound and said.bound != slot.bound) and self._covers(
            said, slot, statement
        )

    def _fits_better(
        self, said: Slot, beside: tuple[Slot, ...], own: tuple[Slot, Statement], rival: tuple[Slot, Statement]
    ) -> bool:
        """Whether the claim's words single out the rival, and hardly any the figure's own place."""
        # A heading that both stand under, such as "Bankruptcy or foreclosure", must not hide a difference.
        shared = own[1].context & rival[1].context
        own_words, rival_words = (
            slot.words | (statement.context - shared) for slot, statement in (own, rival)
        )
        for_own, for_rival = own_words - rival_words, rival_words - own_words
        weight, topicality = self._statements.weight, self._statements.topicality
        # A number to call belongs to whoever the sentence names, whatever the question was.
        is_named = said.kind == "phone" and len(said.words & for_rival) >= _WORDS_OF_A_NAME
        if not is_named and topicality(rival[1], self._question) < topicality(own[1], self._question):
            return False
        if said.words & self._question & for_own:
            return False
        # With several figures of one kind, the question cannot say which is meant.
        is_alone = sum(each.kind == said.kind for each in beside) == 1
        asked = self._question - said.words if is_alone else frozenset()
        if not is_alone and any(each.states(rival[0]) for each in beside) and own[1] is not rival[1]:
            return False

        def pull(words: Stems) -> float:
            return weight(said.words & words) + _QUESTION_SHARE * weight(asked & words)

        return pull(for_rival) >= _OWN_WORDS_COUNT * pull(for_own) + _MARGIN and self._covers(said, *rival)
