"""A simulated OpenAI-compatible embeddings endpoint on loopback."""

import json
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

KEY = "embedding-key"
DIMENSIONS = 64


def embed(text):
    vector = [0.01] * DIMENSIONS
    for word in text.lower().split():
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector


class Endpoint(ThreadingHTTPServer):
    """`fault` is "hang" or a status code, and applies to any request, so it can play a broken Qdrant too."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.fault = None
        self.inputs = []
        self.closing = Event()
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.fault == "hang":
            self.server.closing.wait()
        elif self.server.fault:
            self.reply(self.server.fault, {})
        elif self.headers["Authorization"] != f"Bearer {KEY}":
            self.reply(401, {})
        else:
            texts = json.loads(body)["input"]
            self.server.inputs += texts
            rows = [{"index": n, "embedding": embed(text)} for n, text in enumerate(texts)]
            self.reply(200, {"data": rows})

    do_GET = do_POST

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
