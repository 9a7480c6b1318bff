"""The desk's key, and the link that carries it."""

import secrets
from urllib.parse import quote

from filelock import FileLock

from voice_agent.errors import VoiceRagError
from voice_agent.settings import Settings
from voice_agent.settings.desk import FOLDER, KEY_FILE, SHORTEST_KEY


def desk_key(settings: Settings) -> str:
    """`VOICE_RAG_DESK_KEY`, or else a key that is made once and kept in the home folder."""
    if settings.desk_key:
        return settings.desk_key.get_secret_value()
    file = settings.home / FOLDER / KEY_FILE
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            file.touch(mode=0o600)
            if len(key := file.read_text(errors="replace").strip()) < SHORTEST_KEY:
                file.write_text(key := secrets.token_urlsafe(24))
    except OSError as error:
        raise VoiceRagError(
            f"The desk's key cannot be kept in {file}: {error.strerror}. Set VOICE_RAG_DESK_KEY."
        ) from None
    return key


def desk_link(settings: Settings, page_url: str) -> str:
    """A key of the operator's own is never printed. Ours follows `#`, so no server or proxy logs it."""
    address = f"{page_url.rstrip('/')}/desk/"
    if settings.desk_key:
        return address
    try:
        return f"{address}#key={quote(desk_key(settings))}"
    except VoiceRagError as error:
        return f"closed. {error}"
