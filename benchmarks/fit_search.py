"""Fits the search's weights, and reports each collection under weights that were fitted without it.

    python -m benchmarks.fit_search DATA [--write] [--work FOLDER]

DATA is as for `benchmarks.retrieval`. Weights are fitted on the tuning halves of its question sets, of the
PDFs' and of the sample's; `--write` stores them in `retrieval/weights.json`. Figures are from the
held-out halves.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean

from benchmarks.outcomes import markdown, outcomes
from benchmarks.question_sets import Case, Collection, Half, read_collections
from benchmarks.regression import Contest, fit, yes_or_no
from retrieval import confidence, judging, quoting, ranking, search, verdict
from retrieval.filters import Scope
from retrieval.judging import Judges
from retrieval.models.embedders import LocalEmbedder
from retrieval.models.reranker import Reranker
from retrieval.models.similarity import Similarity
from retrieval.question import understand
from retrieval.ranking import Candidate, Found
from retrieval.settings import RetrievalSettings
from retrieval.stores.shelf import open_shelf
from retrieval.types import Answerable, Evidence
from retrieval.weights import FILE, FITTED, Reading, Signals, Weights, log_odds
from retrieval.words import plain

UNRELATED_QUESTIONS = 100
MOVED_QUESTIONS = 40
# From a set that borrows the documents' words: this many opening questions, and as many later ones.
BORROWING_QUESTIONS = 270
BORROWING_IMPORTANCE = 0.08
# Where questions were written with a page in view, an unlabelled page often answers too.
DOUBTFUL_LABEL = 0.3
# Callers' own words are what the search is for, and the sets that have them are the smaller ones.
CALLERS_WORDS = 2.0
# How bad an offer is, against declining a covered question: for one near the topics, and one that is not.
NEAR_MISS_OFFERED, UNRELATED_OFFERED = 0.3, 4.0


@dataclass(frozen=True)
class Trial:
    """One question, with what the store gave for each of its halves."""

    collection: Collection
    kind: str
    case: Case
    halves: list[tuple[Found, list[Candidate]]]

    @property
    def importance(self) -> float:
        """A large set counts for more than a small one, but not in proportion."""
        if not self.collection.uncovered:
            return BORROWING_IMPORTANCE
        return float(CALLERS_WORDS * (len(self.collection.covered) + len(self.collection.uncovered)) ** -0.5)

    def contest(self, candidates: Sequence[Candidate]) -> Contest:
        right = [self.case.is_answered_by(each.passage) for each in candidates]
        return Contest(
            [each.signals for each in candidates], right, [-each.cost for each in candidates], self.importance
        )


Search = tuple[Trial, Found, list[Candidate]]


class RememberingEmbedder(LocalEmbedder):
    """For work that reads the same texts again and again, where the model's own cache is too small."""

    _question = cache(LocalEmbedder._question)


class RememberingReranker(Reranker):
    _run = cache(Reranker._run)


def remembering_judges() -> tuple[LocalEmbedder, Judges]:
    defaults = RetrievalSettings()
    embedder = RememberingEmbedder(defaults.embedding_model)
    rerankers = map(RememberingReranker, (defaults.reranker_model, defaults.second_reranker_model))
    return embedder, Judges(*rerankers, Similarity(embedder))


def trials_of(collection: Collection, embedder: LocalEmbedder, work: Path) -> list[Trial]:
    openers = [case for case in collection.covered if not case.history]
    later = [case for case in collection.covered if case.history]
    most = None if collection.uncovered else BORROWING_QUESTIONS
    middle = len(collection.unrelated) // 2
    kinds = {
        "covered": [*openers[:most], *later[:most]],
        "uncovered": collection.uncovered,
        "moved": collection.after_another_subject(openers[:MOVED_QUESTIONS]),
        "unrelated": collection.unrelated[:middle],
        "unrelated in a call": collection.after_another_subject(collection.unrelated[middle:]),
    }
    trials = []
    with closing(open_shelf(collection.indexed(work))) as shelf, ThreadPoolExecutor(2) as beside:
        snapshot = shelf.open()
        for kind, cases in kinds.items():
            for case in cases:
                questions = understand(case.question, case.history)
                found = [search.retrieve(snapshot, embedder, each, Scope(), beside) for each in questions]
                trials.append(Trial(collection, kind, case, [(each, ranking.fuse(each)) for each in found]))
    return trials


def fit_search(trials: Sequence[Trial], judges: Judges) -> Weights:
    """Each stage is fitted on what the stage before it gives. The names fitted are those in the file."""
    singles = [(trial, *trial.halves[0]) for trial in trials if len(trial.halves) == 1]
    fusion = fit(list(FITTED.fusion), [trial.contest(candidates) for trial, _, candidates in singles])
    shortlists = [
        ranking.shortlist(found.question, candidates, fusion, 1) for _, found, candidates in singles
    ]
    searches = [(trial, found, each) for (trial, found, _), each in zip(singles, shortlists, strict=True)]

    unread = [(trial, found, search.before_reranking(judges, found, each)) for trial, found, each in searches]
    first_guess = fit(list(FITTED.first_guess), [_whether_it_answers(*each) for each in unread])

    order = fusion
    for _ in range(2):  # The order chooses the finalists, whose signals then inform the order.
        read = [
            (trial, found, judging.judged(judges, found.question, each, order))
            for trial, found, each in searches
        ]
        order = fit(list(FITTED.first_reading.ranking), [trial.contest(each) for trial, _, each in read])
    first, ranked = _fit_reading(read, order, FITTED.first_reading)

    read = [
        (trial, found, judging.with_second_opinion(judges.second_reranker, found.question, each))
        for trial, found, each in ranked
        if verdict.is_in_doubt(confidence.measure(found, each), first)
    ]
    second, _ = _fit_reading(read, _fit_second_order(read, order), FITTED.second_reading)
    return Weights(fusion, first_guess, first, second, FITTED.quoting)


def _fit_second_order(searches: Sequence[Search], first_order: Signals) -> Signals:
    """Few searches are read twice, so the first order's weights are only scaled, all alike."""
    contests = [
        trial.contest(
            [each.with_signals({"first": log_odds(each.signals, first_order)}) for each in candidates]
        )
        for trial, _, candidates in searches
    ]
    scale, opinion = fit(["first", "second_opinion"], contests).values()
    return {name: round(scale * each, 3) for name, each in first_order.items()} | {"second_opinion": opinion}


def _fit_reading(searches: Sequence[Search], order: Signals, names: Reading) -> tuple[Reading, list[Search]]:
    """The weights of a verdict on the passages in that `order`, and the searches so ordered."""
    ranked = [
        (trial, found, ranking.in_order(found.question, each, order)) for trial, found, each in searches
    ]
    answers = fit(list(names.answers), [_whether_it_answers(*each) for each in ranked])
    related = fit(list(names.related), [_whether_it_is_related(*each) for each in ranked])
    return Reading(order, answers, related), ranked


def _whether_it_answers(trial: Trial, found: Found, ranked: Sequence[Candidate]) -> Contest:
    answers = trial.case.is_answered_by(ranked[0].passage)
    is_doubtful = not answers and bool(trial.case.sources) and not trial.collection.uncovered
    importance = trial.importance * (DOUBTFUL_LABEL if is_doubtful else 1)
    return yes_or_no(confidence.measure(found, ranked), answers, importance)


def _whether_it_is_related(trial: Trial, found: Found, ranked: Sequence[Candidate]) -> Contest:
    is_covered = bool(trial.case.sources)
    cost = 1 if is_covered else NEAR_MISS_OFFERED if trial.kind == "uncovered" else UNRELATED_OFFERED
    return yes_or_no(confidence.measure(found, ranked), is_covered, trial.importance * cost)


def evidence_of(trial: Trial, judges: Judges, weights: Weights) -> Evidence:
    halves = []
    for found, candidates in trial.halves:
        shortlist = ranking.shortlist(found.question, candidates, weights.fusion, len(trial.halves))
        halves.append(search.conclude(judges, found, shortlist, weights))
    return verdict.combined(halves)


def fit_quoting(trials: Sequence[Trial], judges: Judges, weights: Weights) -> Weights:
    """Each collection counts the same, since the largest has the noisiest labels."""
    contests, labelled = [], [each for each in trials if each.kind == "covered" and each.case.spans]
    sizes = Counter(trial.collection.name for trial in labelled)
    for trial in labelled:
        question, passages = trial.halves[0][0].question, evidence_of(trial, judges, weights).passages
        if options := quoting.options_for(Answerable(question, passages[0]), passages):
            signals = quoting.measure(judges, question.whole, options, weights.quoting)
            right = [_is_part_of_answer(options[n].text, trial.case) for n in signals]
            contests.append(
                Contest(list(signals.values()), right, [0] * len(right), 1 / sizes[trial.collection.name])
            )
    return replace(weights, quoting=fit(list(FITTED.quoting), contests))


def _is_part_of_answer(sentence: str, case: Case) -> bool:
    return case.is_held_by(sentence) or any(plain(sentence) in plain(span) for span in case.spans)


def report(trials: Sequence[Trial], judges: Judges, weights: Weights) -> dict[str, str]:
    results = [(trial, evidence_of(trial, judges, weights)) for trial in trials if trial.kind != "moved"]

    def of(kind: str) -> list[tuple[Case, Evidence]]:
        return [(trial.case, evidence) for trial, evidence in results if trial.kind == kind]

    column = outcomes(of("covered"), of("uncovered"), of("unrelated"), of("unrelated in a call"))
    judged = [
        (each.confidence, case.is_answered_by(each.passages[0]))
        for case, each in of("covered") + of("uncovered")
    ]
    return column | {
        "Mean confidence / share right": " / ".join(
            f"{fmean(each):.2f}" for each in zip(*judged, strict=True)
        )
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="store the weights")
    parser.add_argument("--no-report", action="store_true", help="only fit")
    parser.add_argument("--work", type=Path, help="keep the indexes here, for the next run")
    options = parser.parse_args()
    embedder, judges = remembering_judges()
    with tempfile.TemporaryDirectory() as scratch:

        def read(half: Half) -> list[Trial]:
            collections = read_collections(options.data, half, 10_000, UNRELATED_QUESTIONS)
            return [
                trial
                for each in collections
                for trial in trials_of(each, embedder, options.work or Path(scratch))
            ]

        tuning = read("tuning")
        held_out = [] if options.no_report else read("held-out")
    weights = fit_quoting(tuning, judges, fit_search(tuning, judges))
    text = json.dumps(asdict(weights), indent=2) + "\n"
    if options.write:
        FILE.write_text(text, encoding="utf-8")
    table = {}
    for name in dict.fromkeys(trial.collection.name for trial in held_out):
        without = fit_search([trial for trial in tuning if trial.collection.name != name], judges)
        table[name] = report([trial for trial in held_out if trial.collection.name == name], judges, without)
    print(markdown(table) if table else text)


if __name__ == "__main__":
    main()
