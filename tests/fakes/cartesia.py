"""Simulated Cartesia: Ink's turn-taking socket, and Sonic's speaking socket."""

import asyncio
import base64
import json

import numpy as np
from aiohttp import WSMsgType, web

from tests.fakes.clips import FINGERPRINT_BYTES

KEY = "sk_car_simulated_key"
_CHARACTERS_A_SECOND = 15
_TURN_END_TIMEOUT_MS, _TURN_END_TIMEOUTS_MS = 5600, range(640, 11_201)
_TOO_MANY = {
    "error_code": "concurrency_limited",
    "title": "Too many concurrent requests",
    "message": "You have exceeded your plan's concurrency limit.",
}


def _admit(request, fault):
    if request.headers.get("X-API-Key") != KEY:
        raise web.HTTPUnauthorized(text="Unauthorized: Invalid API key")
    if fault == "refuse":
        raise web.HTTPServiceUnavailable()


class Ink:
    """Knows a clip by its first samples, and times each event from when the sound behind it arrived.

    `fault` is refuse, hang, stall or drop; the last two after the third word.
    Unknown speech is heard as `otherwise`. `most_streams` is the Scale plan's; the free one has 8.
    """

    def __init__(self, profile):
        self.profile, self.fault, self.otherwise = profile, None, None
        self.clips, self.queries = {}, []
        self.most_streams, self._streams = 60, 0

    def learn(self, *clips):
        self.clips |= {clip.pcm[:FINGERPRINT_BYTES]: clip for clip in clips}

    async def listen(self, request):
        _admit(request, self.fault)
        terms = request.query.getall("keyterm", [])
        if request.query["model"] != "ink-2" or len(terms) > 100 or sum(map(len, terms)) > 1200:
            raise web.HTTPBadRequest(text="Invalid model or key terms")
        timeout = int(request.query.get("turn_end_timeout_ms", _TURN_END_TIMEOUT_MS))
        if timeout not in _TURN_END_TIMEOUTS_MS:
            raise web.HTTPBadRequest(text="turn_end_timeout_ms is out of range")
        if self._streams >= self.most_streams:
            return web.json_response(_TOO_MANY, status=429)
        self.queries.append(request.query)
        self._streams += 1
        try:
            return await self._listen(request, timeout / 1000)
        finally:
            self._streams -= 1

    async def _listen(self, request, timeout):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "connected", "request_id": "simulated"})
        rate, due = int(request.query["sample_rate"]), asyncio.Queue()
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
                    delay = {
                        "turn.eager_end": self.profile.eager_end,
                        "turn.end": self.profile.final,
                        "timeout": timeout + self.profile.interim,
                    }
                    moment = asyncio.get_running_loop().time() + delay.get(kind, self.profile.interim)
                    due.put_nowait((moment, "turn.end" if kind == "timeout" else kind, words))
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
            moment, kind, words = await due.get()
            await asyncio.sleep(moment - asyncio.get_running_loop().time())
            broken = len(words.split()) > 3 or kind in ("turn.eager_end", "turn.end")
            if self.fault in ("drop", "refuse") and broken:
                request.transport.abort()
                return
            if not (self.fault == "hang" or (self.fault == "stall" and broken)):
                await socket.send_json({"type": kind, "transcript": words, "request_id": "simulated"})


class Sonic:
    """Speaks a tone as long as the words would take, or what `voice` makes of the request.

    `fault` is refuse, error, hang or drop; or, once some audio is out, hang_during, drop_during or
    error_during. `most_contexts` is the Scale plan's; the free one has 2. A context counts from its first
    words until it is done or its socket closes.
    """

    def __init__(self, profile, voice=None):
        self.profile, self.fault, self.spoken = profile, None, []
        self._voice = voice or _tone
        self.most_contexts, self.peak_contexts, self._contexts = 15, 0, {}

    async def speak(self, request):
        _admit(request, self.fault)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        inputs = asyncio.Queue()
        speaker = asyncio.create_task(self._answer(request, socket, inputs))
        try:
            async for message in socket:
                body = json.loads(message.data)
                if self._open_context(body["context_id"], socket):
                    inputs.put_nowait((asyncio.get_running_loop().time(), body))
                else:
                    await socket.send_json(_error(429, body["context_id"], **_TOO_MANY))
        finally:
            speaker.cancel()
            self._contexts = {name: owner for name, owner in self._contexts.items() if owner is not socket}
        return socket

    def _open_context(self, name, socket):
        if name not in self._contexts and len(self._contexts) >= self.most_contexts:
            return False
        self._contexts[name] = socket
        self.peak_contexts = max(self.peak_contexts, len(self._contexts))
        return True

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
                message = f"The model {body['model_id']} could not be used."
                await socket.send_json(_error(400, body["context_id"], title="Bad request", message=message))
            elif fault != "hang":
                if body["transcript"].strip():
                    begun, pcm = context, self._voice(body)
                    self.spoken.append(body["transcript"].strip())
                    for at in range(0, len(pcm), 9600):
                        data = base64.b64encode(pcm[at : at + 9600]).decode()
                        await socket.send_json({"type": "chunk", "data": data, "done": False, **context})
                if not body["continue"]:
                    self._contexts.pop(body["context_id"], None)
                    await socket.send_json({"type": "done", "done": True, "status_code": 206, **context})


def _error(status, context_id, **fields):
    return {"type": "error", "done": True, "status_code": status, "context_id": context_id, **fields}


def _tone(body):
    samples = len(body["transcript"]) * body["output_format"]["sample_rate"] // _CHARACTERS_A_SECOND
    return np.resize((8000 * np.cos(np.arange(100) * np.pi / 50)).astype(np.int16), samples).tobytes()
