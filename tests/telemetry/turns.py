"""A turn of the usual size, to vary."""

import secrets
import time
from dataclasses import replace

from telemetry.turn import Check, Document, Generation, Listening, Speech, ToolCall, Turn

QUESTION = "When does mortgage insurance end?"
ANSWER = "Mortgage insurance ends when the balance reaches 78% of the original value."
PASSAGE = f"{ANSWER} " + "You may ask the servicer to cancel it sooner, in writing, with a good history. " * 6


def usual_turn(question=QUESTION, answer=ANSWER, **changes):
    now = time.time() - 8
    documents = tuple(
        Document(f"p{n}", "handbook/insurance.pdf", n + 1, "Insurance > Ending it", PASSAGE, 5.0 - n)
        for n in range(8)
    )
    stages = {"embed": 2.0, "search": 3.0, "rerank": 40.0, "total": 45.0}
    messages = (("system", "Answer from the documents, briefly. " * 40), ("user", question))
    turn = Turn(
        trace_id=secrets.token_hex(16),
        call_id=f"call-{secrets.token_hex(3)}",
        number=1,
        start=now,
        end=now + 7,
        question=question,
        answer=answer,
        status="answered",
        timings_ms={"first_audio": 1150, "transcript": 300, "search": 10, "llm": 650, "speech": 190},
        index_generation="g7",
        listening=Listening(now, now + 2, now + 2.3, "ink-2", b"RIFF caller"),
        tool_calls=(
            ToolCall(now + 2.2, now + 2.25, "query_info", {"question": question}, "found", documents, stages),
        ),
        generations=(
            Generation(now + 1.5, now + 1.9, "gpt-5.6-luna", "openai", input_tokens=1000, discarded=True),
            Generation(
                now + 2.3, now + 3.3, "gpt-5.6-luna", "openai", now + 2.9, messages, answer, 1200, 200, 30
            ),
        ),
        checks=(Check(now + 2.95, now + 2.951, answer),),
        speech=Speech(now + 2.96, now + 3.15, now + 7, "sonic-3.6", len(answer), b"RIFF agent"),
    )
    return replace(turn, **changes)
