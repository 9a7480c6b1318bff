"""The parts of the desk's storage, over one database. Every method of theirs blocks."""

from pathlib import Path

from telemetry.tracing import Tracing
from voice_agent.desk.answers import Answers
from voice_agent.desk.call_log import CallLog
from voice_agent.desk.database import Database
from voice_agent.desk.erasure import Erasure
from voice_agent.desk.gaps import Gaps
from voice_agent.desk.inbox import Inbox
from voice_agent.desk.pinboard import Pinboard
from voice_agent.desk.presence import Presence
from voice_agent.desk.recorder import Recorder
from voice_agent.desk.sites import Sites
from voice_agent.desk.webhook import Outbox
from voice_agent.settings.desk import DeskSettings


class Store:
    def __init__(self, settings: DeskSettings, folder: Path, tracing: Tracing) -> None:
        url = settings.database_url.get_secret_value() if settings.database_url else None
        self.database = Database(url, folder)
        self.outbox = Outbox(self.database, settings)
        self.recorder = Recorder(self.database, self.outbox)
        self.pinboard = Pinboard(self.database)
        self.presence = Presence(self.database)
        self.answers = Answers(self.database, tracing.stored_name)
        self.call_log = CallLog(self.database)
        self.inbox = Inbox(self.database)
        self.gaps = Gaps(self.database)
        self.sites = Sites(self.database)
        self.erasure = Erasure(self.database, settings, tracing, folder)
