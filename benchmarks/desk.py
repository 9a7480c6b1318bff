"""How long each view of the desk takes to open in Chromium, with many turns stored.

    python -m benchmarks.desk [--turns 100000] [--database-url URL]

The calls are made up and all fall in the past week, which is the most work for every view. A fifth of the
turns are misses. A database that is named must be empty, and is left full.
"""

import argparse
import asyncio
import random
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from itertools import batched
from pathlib import Path

from aiohttp import web
from playwright.async_api import async_playwright
from sqlalchemy import insert

from tests.voice_agent.serving.browser.caller import LOOPBACK_ONLY
from voice_agent.desk import schema
from voice_agent.runtime import Runtime
from voice_agent.serving.desk.app import desk_app
from voice_agent.serving.desk.key import desk_key
from voice_agent.settings import Settings

TURNS_A_CALL = 4
MISSED = 0.2
TURNS_A_GAP = 50
TURNS_A_MESSAGE = 100
RUNS = 5
WEEK = 6 * 86_400
VIEWS = {
    "Calls": ("calls", ".item"),
    "One call": ("calls/call-7", ".transcript"),
    "Messages": ("messages", ".message"),
    "What went wrong, with its first question": ("wrong", "textarea"),
    "Pinned answers": ("pins", ".item"),
    "Documents": ("documents", ".files"),
    "This week": ("week", ".chart"),
}


def made_up_rows(count):
    rng, rows, now = random.Random(0), defaultdict(list), time.time()
    words = [f"{rng.getrandbits(24):x}" for _ in range(2000)]

    def text(length):
        return " ".join(rng.choices(words, k=length))

    for number in range(count):
        call_id, trace_id = f"call-{number // TURNS_A_CALL}", f"{rng.getrandbits(128):032x}"
        when, missed, question = now - WEEK * (1 - number / count), rng.random() < MISSED, text(9)
        ids = {"call_id": call_id, "time": when}
        if number % TURNS_A_CALL == 0:
            times = {"started": when, "heartbeat": when, "ended": when + 90}
            outcome = rng.choice(["answered", "answered", "unanswered", "message"])
            rows[schema.calls].append(
                {"id": call_id, "caller": "", "room": "", "outcome": outcome, "summary": text(25), **times}
            )
        details = {
            "sources": [{"source": "fees.md", "page": None, "heading": "Fees", "text": text(90)}],
            "stopped": [],
        }
        said = {
            "question": question,
            "answer": text(35),
            "status": "declined" if missed else "answered",
            "details": details,
        }
        figures = {"reply_ms": rng.lognormvariate(7, 0.3), "cost": 0.004}
        rows[schema.turns].append({"trace_id": trace_id, "answer_id": "", **ids, **said, **figures})
        if missed:  # A few questions are asked very often, and no two are worded alike.
            gap_id = f"gap-{int((count / TURNS_A_GAP) ** rng.random())}"
            rows[schema.misses].append(
                {"trace_id": trace_id, "kind": "unanswered", "question": question, "gap_id": gap_id, **ids}
            )
        if number % TURNS_A_MESSAGE == 0:
            rows[schema.messages].append(
                {"id": trace_id, "name": text(2), "number": "303-555-0187", "reason": text(12), **ids}
            )
    return rows


def fill(store, count):
    rows = made_up_rows(count)
    for table in schema.metadata.sorted_tables:
        for some in batched(rows[table], 5000, strict=False):
            with store.database.transaction() as db:
                db.execute(insert(table), some)
    store.pinboard.add(["Is there an app?"], "Not yet.")


async def measure(runtime):
    app = web.Application()
    app.add_subapp("/desk", desk_app(runtime, None))
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}/desk/"
    print(f"{'View':<42}{'median':>8}{'slowest':>9}{'server CPU':>12}  (ms; {RUNS} whole page loads each)")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=LOOPBACK_ONLY
        )
        page = await browser.new_page()
        await page.goto(f"{url}#key={desk_key(runtime.settings)}")
        await page.wait_for_selector(".item")
        for name, (route, content) in VIEWS.items():
            waits, cpu = [], time.process_time()
            for _ in range(RUNS):
                await page.goto("about:blank")
                await page.goto(f"{url}#/{route}", wait_until="commit")
                shown = await page.wait_for_function(
                    "s => document.querySelector(s) && performance.now()", arg=content
                )
                waits.append(await shown.json_value())
            cpu_ms = 1000 * (time.process_time() - cpu) / RUNS
            print(f"{name:<42}{statistics.median(waits):>8.0f}{max(waits):>9.0f}{cpu_ms:>12.0f}")
    await runner.cleanup()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--turns", type=int, default=100_000)
    parser.add_argument("--database-url", help="an empty PostgreSQL database; SQLite without it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(
            home=Path(home), database_url=arguments.database_url, webhook_url=None, retention_days=None
        )
        with Runtime.open(settings, speech=False) as runtime:
            fill(runtime.desk.store, arguments.turns)
            asyncio.run(measure(runtime))


if __name__ == "__main__":
    main()
