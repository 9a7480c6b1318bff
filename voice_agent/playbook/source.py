"""The playbook in force, which follows its file."""

import logging
import threading
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from voice_agent.errors import UsageError
from voice_agent.playbook.nodes import Mistake
from voice_agent.playbook.playbook import Playbook
from voice_agent.playbook.reading import read_playbook
from voice_agent.sample import HANDBOOK
from voice_agent.settings import Settings

LARGEST_BYTES = 512 * 1024
POLL_SECONDS = 0.25
SAMPLE = HANDBOOK.with_name("playbook.yaml")

logger = logging.getLogger(__name__)


class PlaybookSource:
    def __init__(self, settings: Settings) -> None:
        """Raises UsageError if the settings name a playbook that has a mistake."""
        self.problem = ""
        """Why the file, as last saved, is not in force."""
        self._defaults = Playbook(settings.persona, settings.greeting)
        self._closed = threading.Event()
        self._settings, self._own = settings, self._defaults
        if settings.playbook:
            path = settings.playbook.expanduser().absolute()
            saved = _bytes_of(path)
            self._own = self._read(path, saved)
            threading.Thread(target=self._follow, args=(path, saved), name="playbook", daemon=True).start()

    def current(self, *, sample: bool) -> Playbook:
        """`sample` says that the sample handbook is answering."""
        return self._sample if sample and not self._settings.playbook else self._own

    def close(self) -> None:
        self._closed.set()

    @cached_property
    def _sample(self) -> Playbook:
        chosen = self._settings.model_dump(include={"persona", "greeting"}, exclude_defaults=True)
        return replace(self._read(SAMPLE, _bytes_of(SAMPLE)), **chosen)

    def _read(self, path: Path, saved: bytes) -> Playbook:
        from ingest.errors import Unreadable
        from ingest.plaintext import decode

        try:
            return read_playbook(decode(saved), path.parent, self._defaults)
        except Mistake as mistake:
            raise UsageError(f"{path}, {mistake}{'' if str(mistake).endswith('?') else '.'}") from None
        except Unreadable as error:
            raise UsageError(f"The playbook {path} is {error}.") from None

    def _follow(self, path: Path, in_force: bytes) -> None:
        """Polls, since editors and mounted volumes replace a file in ways that file events miss."""
        previous: bytes | None = in_force
        pause = POLL_SECONDS
        while not self._closed.wait(pause):
            try:
                saved = _bytes_of(path)
                # A file that differs from a moment ago may be only half written.
                is_settled, previous, pause = saved == previous, saved, POLL_SECONDS
                if is_settled and saved != in_force:
                    self._own = self._read(path, saved)
                    logger.info("The playbook is now version %s.", self._own.version)
                if is_settled:
                    in_force, self.problem = saved, ""
            except UsageError as error:
                if str(error) != self.problem:
                    logger.error("%s The last good playbook stays in force.", error)
                # The same text is tried again, but less often: what it lacks may be another file, the logo.
                self.problem, pause = str(error), 4 * POLL_SECONDS


def _bytes_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            saved = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise UsageError(
            f"Cannot read the playbook {path} ({error.strerror}): check VOICE_RAG_PLAYBOOK."
        ) from None
    if len(saved) > LARGEST_BYTES:
        raise UsageError(
            f"The playbook {path} is over {LARGEST_BYTES // 1024} KB: move answers to documents."
        )
    return saved
