"""`voice-rag forget`."""

import json
import sys
import time
from contextlib import closing
from dataclasses import asdict
from typing import Annotated

import typer

from voice_agent.errors import UsageError


def forget(
    call_ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CALL]...", help="A call's id, as the desk, a trace or the webhook gives it."
        ),
    ] = None,
    caller: Annotated[
        str | None, typer.Option(help="Erase the calls of this caller id, and those that left this number.")
    ] = None,
    older_than: Annotated[
        int | None, typer.Option(metavar="DAYS", min=0, max=36_500, help="Erase calls older than this.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Erase calls for good: their transcripts, messages, stored answers, traces and audio."""
    if not (call_ids or caller or older_than is not None):
        raise UsageError("Say what to erase: a call's id, --caller NUMBER or --older-than DAYS.")
    if older_than is not None and (call_ids or caller):
        raise UsageError("--older-than erases everyone's old calls: use it alone.")
    if not all(call_id.strip() for call_id in call_ids or ()):
        raise UsageError("A call's id is empty: copy it from the desk.")

    from telemetry.tracing import Tracing
    from voice_agent.cli.display import counted, printable
    from voice_agent.desk.erasure import DAY, Erased
    from voice_agent.desk.store import Store
    from voice_agent.settings import load_settings
    from voice_agent.settings.desk import FOLDER

    settings = load_settings()
    with closing(Tracing.open(settings, settings.home, secrets=settings.secrets)) as tracing:
        store = Store(settings, settings.home / FOLDER, tracing)
        with closing(store.database):
            erased, unknown = Erased(), []
            if older_than is not None:
                erased = store.erasure.forget_before(time.time() - older_than * DAY)
            theirs = store.erasure.calls_of(caller.strip()) if caller else []
            if caller and not theirs:
                unknown.append(caller)
            for call_id in dict.fromkeys([*map(str.strip, call_ids or ()), *theirs]):
                erased += (one := store.erasure.forget(call_id))
                if one == Erased():
                    unknown.append(call_id)

    if as_json:
        print(json.dumps({**asdict(erased), "unknown": unknown}))
    else:
        counts = (
            counted(erased.calls, "call"),
            counted(erased.messages, "message"),
            counted(erased.traces, "trace"),
        )
        print("Erased {}, {} and {}.".format(*counts), *erased.elsewhere, sep="\n")
    for line in (
        *(f"Nothing is stored for {name}: check it at the desk." for name in unknown),
        *erased.unreached,
    ):
        print(printable(f"voice-rag: {line}"), file=sys.stderr)
    if erased.unreached or unknown:
        raise typer.Exit(1)
