"""How many personal details masking catches, and how many ordinary questions it spoils.

python -m benchmarks.masking [--split tune|report] [--heard CACHE.json] [--show] [QUESTION_SET_FOLDER ...]

Each invented utterance is masked as typed, as typed in lower case, and as Whisper writes it after Piper has
said it. The agent then says the typed detail back. A detail leaks when three of its digits in a row, or a
word like one of its words, are left. Whisper turns some details into other words altogether, so a harsher
count is also given: any word that is left where the detail stood.

An ordinary question is masked beside its labelled documents, and with none, as when the search misses.
"""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.invented import Piece, Split, Utterance, utterances
from evaluation.questions import read_questions
from telemetry.masking.number_words import digits_of
from telemetry.privacy import Privacy
from telemetry.settings import TelemetrySettings
from telemetry.turn import Turn

REPEATS = {"tune": 2, "report": 3}
ALIKE = 0.7
"""The likeness at which a word gives another away, as "Rost" does "Rose"."""
MOST_QUESTIONS = 500
_TOKEN = re.compile(r"[^\W_]+")
_NOT_TELLING = {"at", "dot", "in", "of", "the", "and", "com", "org", "net", "apartment"}


def transcripts(sentences: Sequence[str], cache: Path | None) -> dict[str, str]:
    heard = json.loads(cache.read_text(encoding="utf-8")) if cache and cache.exists() else {}
    if unheard := [sentence for sentence in sentences if sentence not in heard]:
        from voice_agent.audio.frames import SPEECH_RATE, resample
        from voice_agent.providers.piper import Piper
        from voice_agent.providers.whisper import RATE, Whisper
        from voice_agent.settings.call import CallSettings

        piper, whisper = Piper(CallSettings().piper_voice), Whisper(CallSettings().whisper_model)
        for sentence in unheard:
            audio = resample(piper.speak(sentence), SPEECH_RATE, RATE)
            heard[sentence] = whisper.transcribe(np.frombuffer(audio, np.int16))
        if cache:
            cache.write_text(json.dumps(heard), encoding="utf-8")
    return dict(heard)


def details_in(text: str, utterance: Utterance) -> Iterator[tuple[Piece, list[str]]]:
    """Each detail and its words: whatever stands in `text` between the sentence's other words."""
    written = [(n, word) for n, piece in enumerate(utterance.pieces) for word in _words(piece.typed)]
    words, found = _words(text), {n: list[str]() for n, piece in enumerate(utterance.pieces) if piece.kind}
    for _, start, end, first, last in SequenceMatcher(
        None, [w for _, w in written], words, False
    ).get_opcodes():
        if end - start == last - first:
            for (n, _), word in zip(written[start:end], words[first:last], strict=True):
                found.get(n, []).append(word)
        elif owners := [n for n, _ in written[start : max(end, start + 1)] if n in found]:
            found[owners[0]] += words[first:last]
    return ((utterance.pieces[n], detail) for n, detail in found.items())


def _words(text: str) -> list[str]:
    return _TOKEN.findall(re.sub(r"\[[A-Z]+\]", " ", text).lower())


def is_left(detail: Sequence[str], masked: str, frame: Sequence[str]) -> bool:
    left = Counter(_words(masked)) - Counter(frame)
    shown = [word for word in detail if left[word] and word not in _NOT_TELLING]
    letters = [word for word in shown if len(word) == 1 and word.isalpha()]
    has_word = any(len(word) > 2 and word.isalpha() and not digits_of(word) for word in shown)
    return has_word or len(letters) >= 3 or len(digits_of(" ".join(shown))) >= 3


def leaks(typed: str, masked: str, frame: Sequence[str]) -> bool:
    """Whether what is left still tells a reader part of the true detail."""
    left = list((Counter(_words(masked)) - Counter(frame)).elements())
    digits, true_digits = digits_of(" ".join(left)), digits_of(typed)
    if any(true_digits[n : n + 3] in digits for n in range(len(true_digits) - 2)):
        return True
    spelt = "".join(word for word in left if len(word) == 1)
    words = [word for word in re.findall(r"[^\W\d_]{3,}", typed.lower()) if word not in _NOT_TELLING]
    words = words or ["".join(filter(str.isalpha, typed.lower()))]
    return any(len(word) >= 3 and get_close_matches(word, [*left, spelt], cutoff=ALIKE) for word in words)


def masked_turn(privacy: Privacy, call: str, prompt: str, question: str, answer: str) -> Turn:
    privacy.apply(Turn("0" * 32, call, 1, 0, 0, "", prompt, "answered", {}))
    return privacy.apply(Turn("0" * 32, call, 2, 0, 0, question, answer, "answered", {})).turn


def personal(privacy: Privacy, split: Split, cache: Path | None, show: bool) -> None:
    invented = list(utterances(split, REPEATS[split]))
    said = ["".join(piece.said for piece in utterance.pieces) for utterance in invented]
    typed = ["".join(piece.typed for piece in utterance.pieces) for utterance in invented]
    heard = transcripts(said, cache)
    forms = {
        "typed": typed,
        "lower case": [text.lower() for text in typed],
        "heard": [heard[s] for s in said],
    }
    print(f"{len(invented)} utterances")
    for form, texts in forms.items():
        missed, total, echoed, harsh = Counter[str](), 0, 0, 0
        for n, (utterance, text) in enumerate(zip(invented, texts, strict=True)):
            frame = [word for piece in utterance.pieces if not piece.kind for word in _words(piece.typed)]
            echo = "Noted: " + " and ".join(piece.typed for piece in utterance.pieces if piece.kind)
            turn = masked_turn(
                privacy, f"{form} {n}", utterance.prompt, text, "" if form == "heard" else echo
            )
            for piece, words in details_in(text, utterance):
                in_question, in_answer = (
                    leaks(piece.typed, turn.question, frame),
                    leaks(piece.typed, turn.answer, ["noted", "and"]),
                )
                total += 1
                missed[piece.kind] += in_question
                echoed += in_answer
                harsh += in_question or is_left(words, turn.question, frame)
                if show and (in_question or in_answer):
                    print(f"    {piece.typed}: {text} -> {turn.question} / {turn.answer}")
        caught = total - missed.total()
        said_back = f"; harshly, {total - harsh}" if form == "heard" else f"; said back, {total - echoed}"
        print(
            f"  {form}: {caught} of {total} masked, {caught / total:.1%}{said_back}; missed {dict(+missed)}"
        )


def ordinary(privacy: Privacy, folder: Path, split: Split, show: bool) -> None:
    rows = read_questions(folder / "questions.jsonl")[split == "report" :: 2]
    rows = rows[:: -(-len(rows) // MOST_QUESTIONS)]
    start, spoilt, spoilt_alone = time.process_time(), 0, 0
    for row in rows:
        masked = privacy.text(row.question)
        if masked != row.question:
            spoilt_alone += 1
            sources = (next(folder.rglob(name)).read_text(encoding="utf-8") for name in row.sources)
            masked = privacy.text(row.question, public="\n".join(sources))
            spoilt += masked != row.question
            if show and masked != row.question:
                print(f"    {row.question} -> {masked}")
    cpu_ms = (time.process_time() - start) / len(rows) * 1000
    print(
        f"{folder.name}: of {len(rows)} questions, {spoilt / len(rows):.1%} lose a word, "
        f"or {spoilt_alone / len(rows):.1%} with no document; {cpu_ms:.1f} ms of CPU each"
    )


def main(
    folders: Annotated[list[Path] | None, typer.Argument()] = None,
    split: Split = "report",
    heard: Annotated[Path | None, typer.Option(help="Keep Whisper's transcripts here between runs.")] = None,
    show: Annotated[bool, typer.Option(help="Print each leak and each spoilt question.")] = False,
) -> None:
    privacy = Privacy(TelemetrySettings(), b"key")
    personal(privacy, split, heard, show)
    for folder in folders or ():
        ordinary(privacy, folder, split, show)


if __name__ == "__main__":
    typer.run(main)
