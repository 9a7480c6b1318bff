"""Simulated Cartesia: Ink's turn-taking socket, and Sonic's speaking socket."""

import asyncio
import base64
import json

import numpy as np
from aiohttp import WSMsgType, web

from tests.fakes.clips import FINGERPRINT_BYTES

KEY = "sk_car_simulated_key"
_CHARACTERS_A_SECOND = 15


def _admit(request, fault):
    if request.headers.get("X-API-Key") != KEY:
        raise web.HTTPUnauthorized(text="Unauthorized: Invalid API key")
    if fault == "refuse":
        raise web.HTTPServiceUnavailable()


class Ink:
    """Knows a clip by its first samples, and times each event from when the sound behind it arrived.

    `fault` is refuse, hang, stall or drop; the last two after the third word.
    Unknown speech is heard as `otherwise`.
    """

    def __init__(self, profile):
        self.profile, self.fault, self.otherwise = profile, None, None
        self.clips, self.queries = {}, []

    def learn(self, *clips):
        self.clips |= {clip.pcm[:FINGERPRINT_BYTES]: clip for clip in clips}

    async def listen(self, request):
        _admit(request, self.fault)
        terms = request.query.getall("keyterm", [])
        if request.query["model"] != "ink-2" or len(terms) > 100 or sum(map(len, terms)) > 1200:
            raise web.HTTPBadRequest(text="Invalid model or key terms")
        self.queries.append(request.query)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "connected", "request_id": "simulated"})
        rate, due = int(request.query["sample_rate"]), asyncio.PriorityQueue()
        sender = asyncio.create_task(self._send(request, socket, due))
        sound, script = b"", None
        try:
            async for message in socket:
                if message.type != WSMsgType.BINARY:
                    break
                sound += message.data
                if script is None:
                    sound, script = self._recognise(sound, rate)
                while script and script[0][0] <= len(sound) / 2 / rate + 1e-6:
                    end, kind, words = script.pop(0)
                    delay = {"turn.eager_end": self.profile.eager_end, "turn.end": self.profile.final}
                    wait = delay.get(kind, self.profile.interim)
                    asyncio.get_running_loop().call_later(wait, due.put_nowait, (end, kind, words))
                    if not script:
                        sound, script = sound[2 * round(end * rate) :], None
        finally:
            sender.cancel()
        await socket.close()
        return socket

    def _recognise(self, sound, rate):
        loud = np.flatnonzero(np.abs(np.frombuffer(sound, np.int16).astype(int)) > 400)
        if not len(loud):
            return b"", None
        sound = sound[2 * loud[0] :]
        if clip := self.clips.get(sound[:FINGERPRINT_BYTES]):
            return sound, [(0.05, "turn.start", ""), *clip.script]
        if len(sound) // 2 - (loud[-1] - loud[0]) < rate // 3:
            return sound, None
        if not self.otherwise:
            return b"", None
        end = len(sound) / 2 / rate
        return sound, [
            (end, "turn.start", ""),
            (end, "turn.eager_end", self.otherwise),
            (end, "turn.end", self.otherwise),
        ]

    async def _send(self, request, socket, due):
        while True:
            _, kind, words = await due.get()
            broken = len(words.split()) > 3 or kind in ("turn.eager_end", "turn.end")
            if self.fault in ("drop", "refuse") and broken:
                request.transport.abort()
                return
            if not (self.fault == "hang" or (self.fault == "stall" and broken)):
                await socket.send_json({"type": kind, "transcript": words, "request_id": "simulated"})


class Sonic:
    """Speaks a tone as long as the words would take.

    `fault` is refuse, error, hang or drop; or, once some audio is out, hang_during, drop_during or
    error_during.
    """

    def __init__(self, profile):
        self.profile, self.fault, self.spoken = profile, None, []

    async def speak(self, request):
        _admit(request, self.fault)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        inputs = asyncio.Queue()
        speaker = asyncio.create_task(self._answer(request, socket, inputs))
        try:
            async for message in socket:
                inputs.put_nowait((asyncio.get_running_loop().time(), json.loads(message.data)))
        finally:
            speaker.cancel()
        return socket

    async def _answer(self, request, socket, inputs):
        begun = None
        while True:
            arrived, body = await inputs.get()
            context, fault = {"context_id": body["context_id"]}, self.fault
            if fault and fault.endswith("_during"):
                fault = fault.removesuffix("_during") if begun == context else None
            if body["transcript"].strip():
                await asyncio.sleep(arrived + self.profile.first_byte - asyncio.get_running_loop().time())
            if fault in ("drop", "refuse"):
                await asyncio.sleep(0.05)
                request.transport.abort()
                return
            if fault == "error" or body["model_id"] not in ("sonic-3.6", "sonic-3"):
                await socket.send_json({"type": "error", "done": True, "status_code": 400, **context})
            elif fault != "hang":
                if body["transcript"].strip():
                    begun, pcm = context, _tone(body)
                    self.spoken.append(body["transcript"].strip())
                    for at in range(0, len(pcm), 9600):
                        data = base64.b64encode(pcm[at : at + 9600]).decode()
                        await socket.send_json({"type": "chunk", "data": data, "done": False, **context})
                if not body["continue"]:
                    await socket.send_json({"type": "done", "done": True, "status_code": 206, **context})


def _tone(body):
    samples = len(body["transcript"]) * body["output_format"]["sample_rate"] // _CHARACTERS_A_SECOND
    return np.resize((8000 * np.cos(np.arange(100) * np.pi / 50)).astype(np.int16), samples).tobytes()
