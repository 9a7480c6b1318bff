"""From the text of a playbook to a `Playbook`, or to a `Mistake` with its line and its fix."""

import difflib
import hashlib
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from voice_agent.english.lexicon import words_of
from voice_agent.english.phrases import Phrases
from voice_agent.playbook.hours import Hours, read_periods
from voice_agent.playbook.nodes import Value, parse
from voice_agent.playbook.playbook import Contact, Disclosure, Page, PinnedAnswer, Playbook

_LOGO_TYPES = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".gif")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def read_playbook(text: str, folder: Path, defaults: Playbook) -> Playbook:
    """A logo's path starts from `folder`. What the text leaves out comes from `defaults`."""
    readers: dict[str, Callable[[Value], Any]] = {
        "name": Value.text,
        "persona": Value.text,
        "greeting": Value.text,
        "instructions": lambda value: "\n".join(item.lines() for item in value.items()),
        "contact": _contact,
        "answers": _answers,
        "disclosures": lambda value: tuple(map(_disclosure, value.items())),
        "pronounce": lambda value: {word: sound.text() for word, sound in value.fields().items()},
        "phrases": _phrases,
        "page": lambda value: _page(value, folder),
    }
    root = parse(text, "the playbook")
    given = {key: readers[key](value) for key, value in root.fields(readers).items()} if root else {}
    return replace(defaults, **given, version=hashlib.sha256(text.encode()).hexdigest()[:12])


def _contact(value: Value) -> Contact:
    fields = value.fields(("phone", "transfer_to", "hours", "timezone"))
    zone = _zone(fields["timezone"]) if "timezone" in fields else None
    return Contact(
        phone=fields["phone"].text() if "phone" in fields else "",
        transfer_to=_address(fields["transfer_to"]) if "transfer_to" in fields else "",
        hours=_hours(fields["hours"], zone) if "hours" in fields else None,
    )


def _zone(value: Value) -> ZoneInfo:
    names = {name.casefold(): name for name in available_timezones()}
    typed = value.text().casefold().replace(" ", "_")[:60]
    # The zone called EST never moves to summer time, which is not what people mean by it.
    if typed in names and ("/" in typed or typed == "utc"):
        return ZoneInfo(names[typed])
    places = [name for name in names if "/" in name]
    cities = [name for name in places if name.endswith(f"/{typed}")]
    nearest = cities or difflib.get_close_matches(typed, places, n=1, cutoff=0.75)
    fix = f"did you mean {names[nearest[0]]}?" if nearest else "name one like America/New_York"
    raise value.mistake(f'"{value.text()[:60]}" is not a region and city with a time zone: {fix}')


def _address(value: Value) -> str:
    if re.fullmatch(r"sips?:[^\s@<>]+@[^\s@<>]+", value.text()):
        return value.text()
    number = re.sub(r"[ ().–-]", "", value.text().removeprefix("tel:"))
    if not re.fullmatch(r"\+[1-9][0-9]{6,14}", number):
        raise value.mistake(
            'transfer_to cannot be dialled: write "tel:+18005550142" or "sip:desk@example.com"'
        )
    return f"tel:{number}"


def _hours(value: Value, zone: ZoneInfo | None) -> Hours:
    text = "\n".join(item.lines() for item in value.items())
    try:
        return Hours(read_periods(text), zone)
    except ValueError as error:
        raise value.mistake(f"in hours, {error}") from None


def _answers(value: Value) -> tuple[PinnedAnswer, ...]:
    answers = []
    said_to: dict[tuple[str, ...], str] = {}
    for item in value.items():
        fields = item.fields(("questions", "say"))
        if "say" not in fields or "questions" not in fields or not fields["questions"].items():
            raise item.mistake("an answer needs both questions and say: add the one that is missing")
        say = fields["say"].text()
        for question in fields["questions"].items():
            if said_to.setdefault(tuple(words_of(question.text())), say) != say:
                raise question.mistake(f'"{question.text()[:60]}" already has another answer: keep one')
        answers.append(PinnedAnswer(fields["questions"].sentences(), say))
    return tuple(answers)


def _disclosure(item: Value) -> Disclosure:
    fields = item.fields(("about", "say"))
    if "say" not in fields:
        raise item.mistake("a disclosure has nothing to say: add say")
    return Disclosure(fields["about"].texts() if "about" in fields else (), fields["say"].text())


def _phrases(value: Value) -> Phrases:
    usual = asdict(Phrases())
    return Phrases(**{key: _phrase(phrase, usual[key]) for key, phrase in value.fields(usual).items()})


def _phrase(value: Value, usual: str) -> str:
    text, allowed = value.text(), _PLACEHOLDER.findall(usual)
    used = _PLACEHOLDER.findall(text)
    if not set(used) <= set(allowed) or re.search("[{}]", _PLACEHOLDER.sub("", text)):
        fix = "use only " + " and ".join(f"{{{name}}}" for name in allowed) if allowed else "remove them"
        raise value.mistake(f"{value.key} has braces that nothing will fill: {fix}")
    if missing := [name for name in allowed if name not in used and name != "name"]:
        raise value.mistake(f'{value.key} needs {{{missing[0]}}}: add it, as in "{usual}"')
    return text


def _page(value: Value, folder: Path) -> Page:
    fields = value.fields(("colour", "logo"))
    return Page(
        colour=_colour(fields["colour"]) if "colour" in fields else "",
        logo=_logo(fields["logo"], folder) if "logo" in fields else None,
    )


def _colour(value: Value) -> str:
    digits = value.text().casefold().removeprefix("#")
    if not re.fullmatch(r"(?:[0-9a-f]{3}){1,2}", digits):
        raise value.mistake('colour is not a hex colour: write it like "#0a5c52"')
    return "#" + (digits if len(digits) == 6 else "".join(2 * digit for digit in digits))


def _logo(value: Value, folder: Path) -> Path:
    path = folder / value.text()
    if path.suffix.casefold() not in _LOGO_TYPES:
        raise value.mistake(f"logo is not a picture: name a file that ends in {', '.join(_LOGO_TYPES)}")
    if not path.is_file():
        raise value.mistake(f"there is no file {path}: put the logo there, or mend its name")
    return path.resolve()
