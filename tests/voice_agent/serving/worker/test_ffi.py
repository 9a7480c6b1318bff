import asyncio

from livekit import rtc
from livekit.rtc._ffi_client import FfiClient
from livekit.rtc._proto.ffi_pb2 import FfiEvent

from voice_agent.serving.worker.ffi import route_sound, unsubscribe_loop

RATE, FRAME = 16_000, 160


def test_a_closed_loop_is_sent_no_more_media_events(caplog):
    async def leave_a_stream_open():
        FfiClient.instance.queue.subscribe()
        unsubscribe_loop()

    asyncio.run(leave_a_stream_open())
    FfiClient.instance.queue.put(FfiEvent())
    assert "Event loop is closed" not in caplog.text


def test_sound_reaches_its_own_stream_and_wakes_no_other_listener():
    async def play_through():
        source = rtc.AudioSource(RATE, 1, queue_size_ms=20)
        stream = rtc.AudioStream(rtc.LocalAudioTrack.create_audio_track("tone", source), sample_rate=RATE)
        await anext(stream)
        bystander = FfiClient.instance.queue.subscribe()
        for _ in range(20):
            await source.capture_frame(rtc.AudioFrame(b"\0\x10" * FRAME, RATE, 1, FRAME))
        async for event in stream:
            if any(event.frame.data):
                break
        FfiClient.instance.queue.unsubscribe(bystander)
        await stream.aclose()
        await source.aclose()
        return [bystander.get_nowait().WhichOneof("message") for _ in range(bystander.qsize())]

    route_sound()
    overheard = asyncio.run(asyncio.wait_for(play_through(), 20))
    assert "audio_stream_event" not in overheard
