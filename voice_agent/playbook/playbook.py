"""One version of the operator's wishes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from voice_agent.english.phrases import Phrases
from voice_agent.playbook.hours import Hours


@dataclass(frozen=True)
class Contact:
    phone: str = ""
    """Told to callers."""
    transfer_to: str = ""
    """The `tel:` or `sip:` address that telephone callers are put through to."""
    hours: Hours | None = None
    """When people answer. None means always."""


@dataclass(frozen=True)
class PinnedAnswer:
    questions: tuple[str, ...]
    say: str


@dataclass(frozen=True)
class Disclosure:
    about: tuple[str, ...]
    """The topics that call for it. With none, the first answer of a call does."""
    say: str


@dataclass(frozen=True)
class Page:
    colour: str = ""
    """As `#rrggbb`, or empty for the page's own."""
    logo: Path | None = None


@dataclass(frozen=True)
class Playbook:
    persona: str
    greeting: str
    name: str = ""
    instructions: str = ""
    contact: Contact = Contact()
    answers: tuple[PinnedAnswer, ...] = ()
    disclosures: tuple[Disclosure, ...] = ()
    pronounce: Mapping[str, str] = field(default_factory=dict)
    phrases: Phrases = field(default_factory=Phrases)
    page: Page = Page()
    version: str = ""
    """A digest of the file's text, or empty without a file."""

    @property
    def facts(self) -> str:
        """What the answering model may tell callers about the organisation, beside the documents."""
        hours = self.contact.hours
        sentences = [
            self.name and f"You answer for {self.name}.",
            self.contact.phone and f"Its phone number is {self.contact.phone}.",
            f"Its staff answer {hours.spoken}." if hours else "",
        ]
        return " ".join(filter(None, sentences))
