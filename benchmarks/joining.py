"""How long users wait for `up` to start, for the greeting, and for an answer after LiveKit is killed.

    python -m benchmarks.joining [--calls N]

It runs the real program on the sample, with headless Chromium on the same machine as the caller.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, expect

from tests.voice_agent.serving.browser.caller import AGENT_AUDIBLE, Caller, chromium
from tests.voice_agent.serving.browser.product import Product
from voice_agent.serving.worker.supervisor import QUICK_DEATHS

CLICK_TO_SOUND = f"""async () => {{
    const audible = {AGENT_AUDIBLE};
    const began = performance.now();
    document.getElementById("call").click();
    while (!audible()) {{
        if (performance.now() - began > 20000) throw new Error("No greeting was heard.");
        await new Promise((resolve) => setTimeout(resolve, 10));
    }}
    return performance.now() - began;
}}"""


def join(browser: Browser, up: Product, transport: str) -> float:
    caller = Caller(browser, f"{up.url}/?transport={transport}")
    caller.page.get_by_role("heading", name="Ask your documents").click()
    # A person reads the page first. This also keeps the calls under the rate limit.
    time.sleep(2)
    waited = float(caller.page.evaluate(CLICK_TO_SOUND))
    caller.press("Hang up")
    up.wait_for_calls(0)
    caller.leave()
    return waited


def rejoin(browser: Browser, up: Product) -> float:
    """From the server's death to the sound of the answer to a question typed at that moment."""
    caller = Caller(browser, f"{up.url}/?transport=room")
    caller.type("Hello.")
    caller.hear()
    expect(caller.answer().get_by_label("Good answer")).to_be_visible()
    time.sleep(3)
    began = time.monotonic()
    up.child("livekit-server").kill()
    expect(caller.state).to_have_text("Reconnecting…")
    caller.type("Can I waive escrow?")
    caller.hear()
    waited = 1000 * (time.monotonic() - began)
    caller.leave()
    up.wait_for_calls(0)
    return waited


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=12)
    calls = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for start in ("first start in a new home", "later start"):
            began = time.monotonic()
            with Product(folder, "up") as up:
                up.wait_ready()
                print(f"`up` until a call can start, {start}: {time.monotonic() - began:.1f} s")
        with Product(folder, "up") as up, chromium(folder, "Hello.", lead_seconds=30) as browser:
            up.wait_ready().wait_for_mlflow()
            for transport in up.get("/api/page").json()["transports"]:
                waits = [join(browser, up, transport) for _ in range(calls)]
                print(
                    f"Start call to greeting, {transport}: median {statistics.median(waits):.0f} ms, "
                    f"first {waits[0]:.0f} ms, slowest {max(waits):.0f} ms of {calls}"
                )
            if up.child("livekit-server"):
                waits = [round(rejoin(browser, up)) for _ in range(QUICK_DEATHS - 1)]
                print(f"LiveKit killed to the next answer, ms: {sorted(waits)}")


if __name__ == "__main__":
    main()
