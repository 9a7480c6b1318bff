"""How the page and the widget present the organisation, and what they tell a caller is kept."""

from voice_agent.playbook.playbook import Playbook
from voice_agent.settings import Settings

EQUAL_CONTRAST = 0.179
"""The luminance against which black and white text have the same contrast, by WCAG 2's formula."""


def look(playbook: Playbook) -> dict[str, str]:
    """An empty value leaves the page its own."""
    colour = playbook.page.colour
    return {
        "name": playbook.name,
        "colour": colour,
        "ink": colour and ink_on(colour),
        # The version makes an open page fetch a new logo.
        "logo": f"api/logo?v={playbook.version}" if playbook.page.logo else "",
        "phone": playbook.contact.phone,
    }


def ink_on(colour: str) -> str:
    """The colour of text that is readable on `#rrggbb`."""
    channels = [byte / 255 for byte in bytes.fromhex(colour.removeprefix("#"))]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > EQUAL_CONTRAST else "#ffffff"


def what_is_kept(settings: Settings) -> str:
    days = settings.retention_days
    period = f" for {days} {'day' if days == 1 else 'days'}" if days else ""
    if not settings.trace_content:
        kept = f"We keep no transcript or audio, only any message that you leave{period}."
    elif settings.trace_audio:
        kept = f"We keep a recording, a transcript and any message that you leave{period}."
    else:
        kept = f"We keep a transcript, with personal details masked, and any message that you leave{period}."
    return f"You're talking to an AI, which can make mistakes. {kept}"
