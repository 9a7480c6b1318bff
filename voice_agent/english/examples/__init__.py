"""Examples of what callers say, by what they mean. Triage learns from these and from nothing else."""

import re
import tomllib
from enum import StrEnum, auto
from functools import cache
from pathlib import Path


class Intent(StrEnum):
    QUESTION = auto()
    """Anything that is for the documents."""

    CRISIS = auto()
    """Talk of suicide or self-harm."""
    EMERGENCY = auto()
    HARDSHIP = auto()
    BEREAVEMENT = auto()
    ANGER = auto()

    PERSON = auto()
    COMPLAINT = auto()
    """About the agent itself."""
    LANGUAGE = auto()
    """Asks, in English, for another language."""
    FOREIGN = auto()
    """Is in another language."""
    ANNOUNCEMENT = auto()
    """Another system's hold message or menu."""
    REPEAT = auto()
    REPEAT_NUMBER = auto()
    SLOWER = auto()
    FASTER = auto()
    VOLUME = auto()
    SPELL = auto()
    MORE = auto()
    SOURCE = auto()
    RECORDING = auto()
    IDENTITY = auto()
    TOPICS = auto()
    CHAT = auto()
    HOLD = auto()
    GOODBYE = auto()
    STOP = auto()
    GO_AHEAD = auto()
    PRESENCE = auto()
    HOW_ARE_YOU = auto()
    THANKS = auto()
    GREETING = auto()
    NO = auto()
    YES = auto()
    UNSURE = auto()
    OKAY = auto()


PLAIN_QUESTIONS = {
    Intent.HARDSHIP: "What if I can't make my payments?",
    Intent.BEREAVEMENT: "What happens to an account after a death?",
}
"""What a caller in each kind of trouble needs to know, as documents put it."""


@cache
def examples() -> tuple[tuple[str, Intent], ...]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    groups = (group for file in files for group in tomllib.loads(file.read_text(encoding="utf-8")).items())
    return tuple(
        (text.strip(), Intent(name)) for name, said in groups for text in re.split(r"[|\n]", said.strip())
    )
