"""The desk's tables. A change here needs a migration. Times are seconds since the epoch."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

REVISION = "0001"
"""The newest migration. Knowing it here saves loading Alembic at every start."""


class Words(TypeDecorator[str]):
    """Text without what a database refuses: NUL, and half a surrogate pair."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "").encode(errors="replace").decode()


metadata = MetaData()

calls = Table(
    "calls",
    metadata,
    Column("id", Words, primary_key=True),
    Column("caller", Words, nullable=False, index=True),
    # A telephone call's room is named after the caller's number, so it is kept only while the call lasts.
    Column("room", Words, nullable=False),
    Column("started", Double, nullable=False, index=True),
    Column("heartbeat", Double, nullable=False),
    Column("ended", Double, index=True),
    Column("end_reason", Words, nullable=False, default=""),
    Column("waiting_since", Double),
    Column("staff_name", Words, nullable=False, default=""),
    Column("staff_joined", Double),
    Column("outcome", Words, nullable=False, default="no_questions"),
    Column("summary", Words, nullable=False, default=""),
    Column("flag", Words, nullable=False, default=""),
    Column("needs_review", Boolean, nullable=False, default=False),
    Index("ix_calls_review", "needs_review", "started"),
)

turns = Table(
    "turns",
    metadata,
    Column("trace_id", Words, primary_key=True),
    Column("call_id", Words, ForeignKey("calls.id"), nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("status", Words, nullable=False),
    Column("reply_ms", Double),
    Column("cost", Double, nullable=False),
    Column("helpful", Boolean),
    Column("answer_id", Words, nullable=False),
    Column("question", Words, nullable=False),
    Column("answer", Words, nullable=False),
    Column("details", JSON, nullable=False),
    # Holds all that the week's figures read, so that they never touch the wide rows.
    Index("ix_turns_week", "time", "status", "reply_ms", "cost"),
)

gaps = Table(
    "gaps",
    metadata,
    Column("id", Words, primary_key=True),
    Column("model", Words, nullable=False),
    Column("vector", LargeBinary, nullable=False),
)

misses = Table(
    "misses",
    metadata,
    Column("trace_id", Words, ForeignKey("turns.trace_id"), primary_key=True),
    Column("call_id", Words, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("kind", Words, nullable=False),
    Column("question", Words, nullable=False),
    Column("gap_id", Words, index=True),
    Column("state", Words, nullable=False, default="open"),
    Column("pin_id", Words),
)

pins = Table(
    "pins",
    metadata,
    Column("id", Words, primary_key=True),
    Column("questions", JSON, nullable=False),
    Column("say", Words, nullable=False),
    Column("updated", Double, nullable=False),
)

messages = Table(
    "messages",
    metadata,
    Column("id", Words, primary_key=True),
    Column("call_id", Words, nullable=False, index=True),
    Column("time", Double, nullable=False, index=True),
    Column("name", Words, nullable=False),
    Column("number", Words, nullable=False),
    Column("reason", Words, nullable=False),
    Column("done", Double),
)

answers = Table(
    "answers",
    metadata,
    Column("id", Words, primary_key=True),
    Column("call_id", Words, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("record", LargeBinary, nullable=False),
    Column("audio", LargeBinary, nullable=False),
)

staff = Table(
    "staff",
    metadata,
    Column("page_id", Words, primary_key=True),
    Column("heartbeat", Double, nullable=False),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Words, primary_key=True),
    Column("call_id", Words, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("body", Words, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("due", Double, index=True),
    Column("error", Words, nullable=False, default=""),
)

erasures = Table(
    "erasures",
    metadata,
    Column("call_id", Words, primary_key=True),
    Column("time", Double, nullable=False, index=True),
)

sites = Table(
    "sites",
    metadata,
    Column("url", Words, primary_key=True),
    Column("every_hours", Integer),
    Column("last_read", Double, nullable=False),
    Column("error", Words, nullable=False, default=""),
)
