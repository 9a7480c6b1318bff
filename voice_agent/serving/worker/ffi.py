"""The one place that reaches into the private parts of LiveKit's media library."""

import asyncio
import threading
from contextlib import suppress
from functools import cache

from cachetools import LRUCache
from livekit.rtc._ffi_client import FfiClient
from livekit.rtc._proto.ffi_pb2 import FfiEvent, FfiRequest, FfiResponse
from livekit.rtc._utils import Queue

type Topic = tuple[str, int]
"""A stream of sound, or one frame that was sent."""
type Listener = tuple[Queue[FfiEvent], asyncio.AbstractEventLoop]

_MOST_TOPICS = 4096


@cache
def route_sound() -> None:
    """Hands each event of sound only to the one listener that waits for it.

    The library hands every event to every listener in the process. So each frame would wake each call's
    thread, and the work would grow with the square of the number of calls.
    """
    client, events = FfiClient.instance, FfiClient.instance.queue
    request, subscribe, broadcast = client.request, events.subscribe, events.put
    listeners: LRUCache[Topic, Listener] = LRUCache(_MOST_TOPICS)
    lock, thread = threading.Lock(), threading.local()

    def note_listener(loop: asyncio.AbstractEventLoop | None = None, **options: object) -> Queue[FfiEvent]:
        queue: Queue[FfiEvent] = subscribe(loop, **options)
        thread.listener = queue, loop or asyncio.get_event_loop()
        return queue

    def note_topic(req: FfiRequest) -> FfiResponse:
        # The library subscribes and then makes its request, with no await between.
        response: FfiResponse = request(req)
        if topic := _topic_begun(response):
            with lock:
                listeners[topic] = thread.listener
        return response

    def deliver(item: FfiEvent) -> None:
        with lock:
            listener = listeners.get(topic) if (topic := _topic_of(item)) else None
        if not listener:  # An event can also outrun the response that names its topic.
            broadcast(item)
            return
        queue, loop = listener
        with suppress(RuntimeError):  # The call's loop has closed.
            loop.call_soon_threadsafe(queue.put_nowait, item)

    vars(client).update(request=note_topic)
    vars(events).update(subscribe=note_listener, put=deliver)


def _topic_begun(response: FfiResponse) -> Topic | None:
    match response.WhichOneof("message"):
        case "new_audio_stream":
            return "stream", response.new_audio_stream.stream.handle.id
        case "capture_audio_frame":
            return "frame", response.capture_audio_frame.async_id
    return None


def _topic_of(event: FfiEvent) -> Topic | None:
    match event.WhichOneof("message"):
        case "audio_stream_event":
            return "stream", event.audio_stream_event.stream_handle
        case "capture_audio_frame":
            return "frame", event.capture_audio_frame.async_id
    return None


def unsubscribe_loop() -> None:
    """Stop media events from being sent to the running event loop, which is about to close.

    An audio stream that is cancelled stays subscribed. The library would then try to hand it the events
    of other calls, and log "Event loop is closed" each time.
    """
    events, loop = FfiClient.instance.queue, asyncio.get_running_loop()
    for queue, subscriber, _ in list(events._subscribers):
        if subscriber is loop:
            events.unsubscribe(queue)
