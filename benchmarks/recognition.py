"""Whisper's word errors as voice-rag runs it, beside its stock 30 s window with no glossary.

python -m benchmarks.recognition SPEECH_FOLDER

The folder holds recordings of people and their `transcripts.jsonl`. The sample's questions are synthesised.
"""

import json
import re
import sys
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.latency.draws import VOICES, collection
from benchmarks.stage import indexed
from retrieval.library import Library
from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE, read_recording, resample
from voice_agent.english.pronounce import spoken
from voice_agent.providers.piper import Piper
from voice_agent.providers.whisper import FULL_WINDOW, SHORT_WINDOW, Whisper


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"['.]", "", text.lower()))


def errors(said: list[str], heard: list[str]) -> int:
    row = list(range(len(heard) + 1))
    for word in said:
        above, row = row, [row[0] + 1]
        for place, other in enumerate(heard):
            row.append(min(above[place] + (word != other), above[place + 1] + 1, row[-1] + 1))
    return row[-1]


def main() -> None:
    folder = Path(sys.argv[1])
    documents, questions = collection(None)
    with indexed(documents) as settings, closing(Library.open(settings())) as library:
        glossary, whisper = library.vocabulary(), Whisper(settings().whisper_model)
    rows = map(json.loads, (folder / "transcripts.jsonl").read_text().splitlines())
    sets = {
        "people": [(row["text"], read_recording(folder / row["file"])) for row in rows],
        "sample questions": [
            (
                question,
                bytes(CALLER_RATE)
                + resample(voice.speak(spoken(question), steady=True), SPEECH_RATE, CALLER_RATE),
            )
            for voice in map(Piper, VOICES)
            for question in questions
        ],
    }
    for name, recordings in sets.items():
        total = sum(len(words(text)) for text, _ in recordings)
        for way, terms, window in (("stock", [], FULL_WINDOW), ("voice_rag", glossary, SHORT_WINDOW)):
            heard = (
                (text, whisper.transcribe(np.frombuffer(pcm, np.int16), terms, window))
                for text, pcm in recordings
            )
            wrong = sum(errors(words(text), words(transcript)) for text, transcript in heard)
            print(f"{name:<18}{way:<11}{wrong / total:.1%} ({wrong} of {total} words)")


if __name__ == "__main__":
    main()
