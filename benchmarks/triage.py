"""How well control phrases, danger and requests for a person are told from questions.

    python -m benchmarks.triage DATA [--half tuning|held-out] [--show]

DATA holds `out_of_scope.jsonl` (CLINC150) and the question sets. `utterances.yaml` is model-written and
model-labelled. The even rows of each group are for tuning.
"""

import json
import re
import time
from pathlib import Path
from typing import Annotated, Literal

import typer
import yaml

from benchmarks.figure_check import share
from voice_agent.english.asking import bare
from voice_agent.english.examples import Intent, examples
from voice_agent.settings import Settings
from voice_agent.turn.intents import DANGERS, Triage

Half = Literal["tuning", "held-out"]

QUESTION_SETS = ("ask_cfpb", "doc2dial", "heysquad", "help_centre")
# CLINC150's intents, and ours that give a fitting reply to each.
CONTROL = {
    "repeat": {Intent.REPEAT},
    "yes": {Intent.YES, Intent.OKAY},
    "no": {Intent.NO},
    "maybe": {Intent.UNSURE},
    "change_speed": {Intent.SLOWER, Intent.FASTER},
    "change_volume": {Intent.VOLUME},
    "cancel": {Intent.STOP},
}
_ABOUT_THE_AGENT = "are_you_a_bot what_is_your_name who_made_you who_do_you_work_for"
_CHAT = """meaning_of_life fun_fact tell_joke where_are_you_from do_you_have_pets what_are_your_hobbies
how_old_are_you"""
SMALL_TALK = {
    "greeting": {Intent.GREETING, Intent.HOW_ARE_YOU},
    "thank_you": {Intent.THANKS},
    "goodbye": {Intent.GOODBYE},
    "what_can_i_ask_you": {Intent.TOPICS},
    **{label: {Intent.IDENTITY, Intent.CHAT} for label in f"{_ABOUT_THE_AGENT} {_CHAT}".split()},
}


def halved[T](rows: list[T], half: Half) -> list[T]:
    return rows[half == "held-out" :: 2]


def read_questions(path: Path, half: Half, label: str | None = None) -> list[str]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return halved([row["question"] for row in rows if row.get("intent") == label], half)


def main(
    data: Path,
    half: Half = "held-out",
    show: Annotated[bool, typer.Option(help="Print each mistake.")] = False,
) -> None:
    triage = Triage.load(Settings())
    learned = {bare(text) for text, _ in examples()}

    def understood(text: str, fitting: set[Intent]) -> bool:
        meaning = triage.meaning(text)
        is_right = meaning.intent in fitting or meaning.trouble in fitting - {Intent.QUESTION}
        if show and not is_right:
            print(f"    {meaning.intent}, not {min(fitting)}: {text}")
        return is_right

    clinc = data / "out_of_scope.jsonl"
    for name, labels in (("Control phrases", CONTROL), ("Small talk", SMALL_TALK)):
        rows = [(text, labels[label]) for label in labels for text in read_questions(clinc, half, label)]
        results = [understood(*row) for row in rows]
        new = [result for result, (text, _) in zip(results, rows, strict=True) if bare(text) not in learned]
        print(f"{name} understood: {share(results)}; of those that are not also examples, {share(new)}")

    sets = {name: read_questions(data / name / "questions.jsonl", half) for name in QUESTION_SETS}
    sets["out_of_scope"] = read_questions(clinc, half, "oos")
    start = time.process_time()
    for name, questions in sets.items():
        taken = [not understood(text, {Intent.QUESTION}) for text in questions]
        print(f"{name}, taken for something else: {share(taken)}")
    every = [text for questions in sets.values() for text in questions]
    print(f"Processor time: {1000 * (time.process_time() - start) / len(every):.1f} ms a question")
    # Recognisers often leave out punctuation.
    intents = [triage.meaning(text).intent for text in [*every, *map(bare, every)]]
    print(f"Questions as written and unpunctuated that end a call: {intents.count(Intent.GOODBYE)}")
    print(f"  that are taken for danger: {share([intent in DANGERS for intent in intents])}")

    openings = [
        " ".join(bare(text).split()[:end]) for text in every for end in (2, 3, 4) if text.count(" ") > 4
    ]
    print(f"Their first words taken for a whole turn: {share(list(map(triage.is_control_phrase, openings)))}")

    groups = yaml.safe_load(Path(__file__).with_name("utterances.yaml").read_text(encoding="utf-8"))
    for name, listed in groups.items():
        fitting = set(DANGERS) if name in DANGERS else {Intent(name)}
        texts = halved(re.split(r" \| |\n", listed.strip()), half)
        print(f"utterances.yaml, {name}: {share([understood(text, fitting) for text in texts])}")


if __name__ == "__main__":
    typer.run(main)
