"""The one place that reaches into the private parts of LiveKit's media library."""

import asyncio

from livekit.rtc._ffi_client import FfiClient


def unsubscribe_loop() -> None:
    """Stop media events from being sent to the running event loop, which is about to close.

    An audio stream that is cancelled stays subscribed. The library would then try to hand it every frame
    of every other call, and log "Event loop is closed" each time.
    """
    events, loop = FfiClient.instance.queue, asyncio.get_running_loop()
    for queue, subscriber, _ in list(events._subscribers):
        if subscriber is loop:
            events.unsubscribe(queue)
