"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def required(name: str, *kind: Any, index: bool = False) -> Column[Any]:
    return Column(name, *kind, nullable=False, index=index)


def upgrade() -> None:
    op.create_table(
        "calls",
        Column("id", Text, primary_key=True),
        required("caller", Text, index=True),
        required("room", Text),
        required("started", Double, index=True),
        required("heartbeat", Double),
        Column("ended", Double, index=True),
        required("end_reason", Text),
        Column("waiting_since", Double),
        required("staff_name", Text),
        Column("staff_joined", Double),
        required("outcome", Text),
        required("summary", Text),
        required("flag", Text),
        required("needs_review", Boolean),
    )
    op.create_index("ix_calls_review", "calls", ["needs_review", "started"])
    op.create_table(
        "turns",
        Column("trace_id", Text, primary_key=True),
        required("call_id", Text, ForeignKey("calls.id"), index=True),
        required("time", Double),
        required("status", Text),
        Column("reply_ms", Double),
        required("cost", Double),
        Column("helpful", Boolean),
        required("answer_id", Text),
        required("question", Text),
        required("answer", Text),
        required("details", JSON),
    )
    op.create_index("ix_turns_week", "turns", ["time", "status", "reply_ms", "cost"])
    op.create_table(
        "gaps", Column("id", Text, primary_key=True), required("model", Text), required("vector", LargeBinary)
    )
    op.create_table(
        "misses",
        Column("trace_id", Text, ForeignKey("turns.trace_id"), primary_key=True),
        required("call_id", Text, index=True),
        required("time", Double),
        required("kind", Text),
        required("question", Text),
        Column("gap_id", Text, index=True),
        required("state", Text),
        Column("pin_id", Text),
    )
    op.create_table(
        "pins",
        Column("id", Text, primary_key=True),
        required("questions", JSON),
        required("say", Text),
        required("updated", Double),
    )
    op.create_table(
        "messages",
        Column("id", Text, primary_key=True),
        required("call_id", Text, index=True),
        required("time", Double, index=True),
        required("name", Text),
        required("number", Text),
        required("reason", Text),
        Column("done", Double),
    )
    op.create_table(
        "answers",
        Column("id", Text, primary_key=True),
        required("call_id", Text, index=True),
        required("time", Double),
        required("record", LargeBinary),
        required("audio", LargeBinary),
    )
    op.create_table("staff", Column("page_id", Text, primary_key=True), required("heartbeat", Double))
    op.create_table(
        "deliveries",
        Column("id", Text, primary_key=True),
        required("call_id", Text, index=True),
        required("time", Double),
        required("body", Text),
        required("attempts", Integer),
        Column("due", Double, index=True),
        required("error", Text),
    )
    op.create_table(
        "erasures", Column("call_id", Text, primary_key=True), required("time", Double, index=True)
    )
    op.create_table(
        "sites",
        Column("url", Text, primary_key=True),
        Column("every_hours", Integer),
        required("last_read", Double),
        required("error", Text),
    )
