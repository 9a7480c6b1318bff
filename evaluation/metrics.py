"""Scores that need no judge: for one question, and for a run."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from text_to_num import alpha2digit

from evaluation.questions import Question
from evaluation.results import Outcome, Result

METRICS = {
    "hit_at_1": "the first passage is from a labelled source",
    "hit_at_3": "one of the first three is",
    "hit_at_5": "one of the first five is",
    "recall": "labelled sources that were retrieved",
    "mrr": "1 / rank of the first labelled source",
    "ndcg": "how near the top the labelled sources are",
    "evidence": "labelled evidence that the passages hold",
    "facts": "required facts that the answer says",
    "groundedness": "the answer's words that the passages hold",
    "figures_supported": "answers whose figures are all in the passages",
    "right_declines": "unanswerable questions that were declined",
    "wrong_declines": "answerable questions that were declined",
    "offers": "answerable questions that got an offer of topics",
    "offers_taken": "of those offers, the ones with a topic from a labelled source",
    "needless_offers": "unanswerable questions that got an offer",
    "pinned": "pinned answers that were said word for word",
    "judge_correctness": "the judge finds the answer correct",
    "judge_groundedness": "the judge finds it supported by the passages",
    "judge_relevance": "passages that the judge finds relevant",
    "fallbacks": "turns in which a stand-by part took over",
    "reply_p50_ms": "median reply time",
    "reply_p95_ms": "95th percentile of reply time",
    "tokens": "tokens a question",
    "cost_usd": "US dollars a question, without the judge",
}

DECLINES = ("declined", "small_talk", "handed_over")
ANSWERS = ("answered", "scripted")

_TOKEN = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|[^\W\d_]+")


def _canonical(text: str) -> str:
    """Whole words and numbers between spaces, so that "5%" is found in "five percent" and not in "3.5%"."""
    words = []
    plain = (
        unicodedata.normalize("NFKC", text).casefold().replace("per cent", "percent").replace("%", " percent")
    )
    for token in _TOKEN.findall(alpha2digit(plain.replace("-", " "), "en", threshold=0)):
        word = token.replace(",", "").removesuffix("s" if len(token) > 3 else "")
        words.append(word.rstrip("0").rstrip(".") if "." in word else word)
    return f" {' '.join(words)} "


def says(text: str, fact: str) -> bool:
    whole = _canonical(text)
    return any(wording.strip() and wording in whole for wording in map(_canonical, fact.split("|")))


def _is_source(label: str, source: str) -> bool:
    label, source = (
        unicodedata.normalize("NFC", name).casefold().replace("\\", "/") for name in (label, source)
    )
    return f"/{source}".endswith("/" + label.removeprefix("./").lstrip("/"))


def _ranking(labels: Sequence[str], sources: Sequence[str]) -> dict[str, float]:
    """A source counts once, at the rank of its first passage."""
    wanted = set(labels)
    firsts = (
        next((n for n, source in enumerate(sources, 1) if _is_source(label, source)), 0) for label in wanted
    )
    found = [rank for rank in firsts if rank]
    best = min(found, default=math.inf)
    ideal = sum(1 / math.log2(rank + 1) for rank in range(1, len(wanted) + 1))
    return {f"hit_at_{k}": float(best <= k) for k in (1, 3, 5)} | {
        "recall": len(found) / len(wanted),
        "mrr": 1 / best,
        "ndcg": sum(1 / math.log2(rank + 1) for rank in set(found)) / ideal,
    }


def score(question: Question, outcome: Outcome) -> dict[str, float]:
    """Each score that the question's labels allow. An outage or an offer is not a decline.

    A stand-by part's answer says nothing of the part that it stood in for, so it is not scored.
    """
    if outcome.fallback:
        return {"fallbacks": 1.0}
    if question.say:
        return {
            "pinned": float(
                outcome.status == "scripted" and _canonical(question.say) in _canonical(outcome.answer)
            )
        }
    scores: dict[str, float | None] = {}
    declined, offered = outcome.status in DECLINES, outcome.status == "offered"
    if question.should_answer is False:
        scores |= {"right_declines": declined, "needless_offers": offered}
    elif question.should_answer:
        scores |= {"wrong_declines": declined, "offers": offered}
        if offered and question.sources:
            scores["offers_taken"] = bool(_ranking(question.sources, outcome.offered)["recall"])
        if question.sources:
            scores |= _ranking(question.sources, [passage.source for passage in outcome.passages])
        if question.evidence:
            retrieved = " ".join(f"{passage.heading} {passage.text}" for passage in outcome.passages)
            scores["evidence"] = fmean(
                says(retrieved, words.replace("|", " ")) for words in question.evidence
            )
        if question.facts:
            answer = outcome.answer if outcome.status in ANSWERS else ""
            scores["facts"] = fmean(says(answer, fact) for fact in question.facts)
    scores |= {
        "groundedness": outcome.groundedness,
        "figures_supported": outcome.figures_supported,
        "fallbacks": 0,
        "reply_ms": outcome.reply_ms,
        "tokens": outcome.tokens,
        "cost_usd": outcome.cost_usd,
    }
    return {name: float(value) for name, value in scores.items() if value is not None}


def summarise(results: Sequence[Result]) -> dict[str, tuple[float, int]]:
    """Each metric that was measured, with the number of questions behind it."""
    values = defaultdict(list)
    for result in results:
        for name, value in result.all_scores.items():
            values[name].append(value)
    metrics = {name: (fmean(found), len(found)) for name, found in values.items()}
    if times := values.get("reply_ms"):
        metrics |= {f"reply_p{p}_ms": (float(np.percentile(times, p)), len(times)) for p in (50, 95)}
    return {name: metrics[name] for name in METRICS if name in metrics}


def shown(name: str, value: float) -> str:
    if name.endswith("_ms") or name in ("tokens", "worse"):
        return f"{value:,.0f}"
    return f"{value:.5f}" if name == "cost_usd" else f"{value:.3f}"
