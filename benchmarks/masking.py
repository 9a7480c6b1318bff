"""What masking catches in recognised speech, and what it spoils in documents.

python -m benchmarks.masking [--seed N] [--each N] [DOCUMENTS_FOLDER ...]

Piper says invented personal details, Whisper writes them down, and the transcript is masked. A detail
leaks when three or more of its digits, or an email's name, are still there.
"""

import argparse
import calendar
import random
import re
import time
from collections import Counter
from pathlib import Path

import numpy as np
from num2words import num2words

from telemetry.private_numbers import ONES, TEENS, TENS
from telemetry.redaction import mask
from voice_agent.audio.frames import SPEECH_RATE, resample
from voice_agent.providers.piper import Piper
from voice_agent.providers.whisper import RATE, Whisper
from voice_agent.settings import CallSettings

GROUPS = {"ssn": (3, 2, 4), "card": (4, 4, 4, 4), "account": (4, 4), "phone": (3, 3, 4)}
NAMES = {
    "ssn": "social security number",
    "card": "card number",
    "account": "account number",
    "phone": "phone number",
    "email": "email",
    "birth": "date of birth",
}
FRAMES = ("My {name} is {detail}.", "Sure, it's {detail}.", "Can you look up {detail} for me?", "{detail}.")
PEOPLE = ("maria", "james", "robert", "linda", "susan", "david")
LEFT = re.compile(rf"\d|\b(?:{ONES}|{TEENS}|{TENS})\b", re.IGNORECASE)


def invent(kind: str, draw: random.Random) -> str:
    if kind == "email":
        host = draw.choice(["gmail dot com", "yahoo dot com", "river bank dot org"])
        return f"{draw.choice(PEOPLE)}{draw.choice(['', ' dot baker', ' seventy two'])} at {host}"
    if kind == "birth":
        month, day = calendar.month_name[draw.randint(1, 12)], num2words(draw.randint(1, 28), to="ordinal")
        year = num2words(draw.randint(1940, 2004), to="year")
        return draw.choice([f"{month} {day}, {year}", f"the {day} of {month}, {year}"])
    words = [draw.choice(["oh", "zero"]), *ONES.split("|")[2:]]
    return draw.choice([", ", " "]).join(" ".join(draw.choices(words, k=size)) for size in GROUPS[kind])


def leaks(masked: str) -> bool:
    return len(LEFT.findall(masked)) >= 3 or any(name in masked.lower() for name in PEOPLE)


def speech(seed: int, each: int) -> None:
    settings, draw = CallSettings(), random.Random(seed)
    piper, whisper = Piper(settings.piper_voice), Whisper(settings.whisper_model)
    for kind, name in NAMES.items():
        caught: Counter[str] = Counter()
        for n in range(each):
            said = FRAMES[n % len(FRAMES)].format(name=name, detail=invent(kind, draw))
            heard = whisper.transcribe(
                np.frombuffer(resample(piper.speak(said), SPEECH_RATE, RATE), np.int16)
            )
            for form, text in (("words", said), ("recognised", heard)):
                caught[form] += not leaks(mask(text))
                if leaks(mask(text)):
                    print(f"    leaked: {mask(text)}")
        print(
            f"{name}: {caught['words']} of {each} in words, {caught['recognised']} as recognised", flush=True
        )


def documents(folder: Path) -> None:
    text = "\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.md")))
    start = time.process_time()
    masked = "\n".join(map(mask, text.splitlines()))
    speed = len(text) / 1e6 / (time.process_time() - start)
    figure = re.compile(r"\$\d[\d,.]*|\d[\d.]* ?(?:%|percent)|(?:§|[Ss]ection) ?\d[\d.]*")
    labels = Counter(re.findall(r"\[(?:SSN|CARD|ACCOUNT|PHONE|NUMBER|EMAIL|DOB|KEY)\]", masked))
    print(
        f"{folder}: {len(figure.findall(masked)):,} of {len(figure.findall(text)):,} rates, amounts and "
        f"sections kept; {dict(labels)} in {len(text.split()):,} words; {speed:.1f} MB a second"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=20, help="Details of each kind to say.")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        documents(folder)
    if arguments.each:
        speech(arguments.seed, arguments.each)


if __name__ == "__main__":
    main()
