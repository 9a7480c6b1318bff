"""How often a pinned answer is given for a rewording of its question, and for a near miss.

    python -m benchmarks.pins [--half tuning|held-out] [--data DATA] [--fit] [--show]

`pins.yaml` is model-written and model-labelled. Its even entries are for tuning. A rewording must find its
pin among all of the half's. A near miss is tried on its pin alone, so that no other pin draws it off.
"""

import time
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
import yaml

from benchmarks.figure_check import share
from benchmarks.triage import Half, halved, read_questions
from voice_agent.playbook.playbook import PinnedAnswer
from voice_agent.settings import Settings
from voice_agent.turn.intents import Triage
from voice_agent.turn.likeness import Entailment, Wording


@dataclass(frozen=True)
class Case:
    pin: PinnedAnswer
    words: str
    is_same: bool


def read_cases(half: Half) -> list[Case]:
    def parted(text: str) -> tuple[str, ...]:
        return tuple(text.split(" | "))

    entries = yaml.safe_load(Path(__file__).with_name("pins.yaml").read_text(encoding="utf-8"))
    return [
        Case(PinnedAnswer(parted(entry["questions"]), entry["say"]), words, kind == "same")
        for entry in halved(entries, half)
        for kind in ("same", "near")
        for words in parted(entry[kind])
    ]


def logistic_weights(rows: list[tuple[float, ...]], labels: list[bool]) -> list[float]:
    """By Newton's method, with a penalty of 1 on the weights of the standardised features."""
    features = np.array(rows)
    penalty, weights = np.diag(features.var(axis=0)), np.zeros(features.shape[1])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * (chances * (1 - chances)) @ features + penalty
        weights -= np.linalg.solve(curvature, features.T @ (chances - labels) + penalty @ weights)
    return [round(weight, 2) for weight in weights.tolist()]


def fit_weights(triage: Triage) -> None:
    model, wordings, both, labels = triage.pins.model(None), [], [], []
    assert model
    for case in read_cases("tuning"):
        for candidate in triage.pins.candidates(case.words, (case.pin,)):
            wording = astuple(Wording.of(case.words, candidate.questions, case.pin.say, triage.classifier))
            wordings.append(wording)
            both.append(wording + astuple(Entailment.of(case.words, candidate.questions, model)))
            labels.append(case.is_same)
    weights, count = logistic_weights(both, labels), len(wordings[0])
    print(f"WORDING_ALONE = {Wording(*logistic_weights(wordings, labels))}")
    print(f"WORDING = {Wording(*weights[:count])}\nENTAILMENT = {Entailment(*weights[count:])}")


def main(
    half: Half = "held-out",
    data: Annotated[Path | None, typer.Option(help="Also try the question set doc2dial there.")] = None,
    fit: Annotated[bool, typer.Option(help="Print new weights for turn/likeness.py.")] = False,
    show: Annotated[bool, typer.Option(help="Print each mistake.")] = False,
) -> None:
    triage = Triage.load(Settings())
    if fit:
        return fit_weights(triage)
    triage.pins.model(None)
    cases = read_cases(half)
    pins = tuple(dict.fromkeys(case.pin for case in cases))
    for name, is_same in (("Rewordings", True), ("Near misses", False)):
        said, asked, start = [], [], time.process_time()
        for case in (each for each in cases if each.is_same == is_same):
            match = triage.pin(case.words, pins if is_same else (case.pin,))
            said.append(bool(match and match.pin == case.pin and match.is_sure))
            asked.append(bool(match and match.pin == case.pin and not match.is_sure))
            if show and said[-1] != is_same:
                print(f"    {case.words} ({case.pin.questions[0]})")
        print(f"{name} given the pin: {share(said)}; offered it if the search fails: {share(asked)}")
        print(f"  {1000 * (time.process_time() - start) / len(said):.0f} ms of processor time a question")
    if data:
        questions, judged, said = read_questions(data / "doc2dial" / "questions.jsonl", half), [], []
        for words in questions:
            before = triage.pins.entailment.cache_info().misses
            match = triage.pin(words, pins)
            judged.append(triage.pins.entailment.cache_info().misses > before)
            said.append(bool(match and match.is_sure))
            if show and match and match.is_sure:
                print(f"    {words} ({match.question})")
        print(f"Other questions given one of {len(pins)} pins: {share(said)}")
        print(f"  shown to the entailment model: {share(judged)}")
    return None


if __name__ == "__main__":
    typer.run(main)
