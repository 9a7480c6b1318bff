"""An OTLP backend that is not MLflow, on loopback, which can be made to fail."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def spans_of(body):
    request = ExportTraceServiceRequest.FromString(body)
    return [
        span for resource in request.resource_spans for scope in resource.scope_spans for span in scope.spans
    ]


def attributes(span):
    return {item.key: getattr(item.value, item.value.WhichOneof("value")) for item in span.attributes}


def by_name(body):
    return {span.name: attributes(span) for span in spans_of(body)}


def on_disk(home):
    return b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())


class Collector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status = lambda body: 200
        self.posts, self.accepted = [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def trace_ids(self):
        return [
            span.trace_id.hex()
            for body in self.accepted
            for span in spans_of(body)
            if not span.parent_span_id
        ]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(200 if self.path == "/health" else 404)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.posts.append((self.path, self.headers))
        if (status := self.server.status(body)) == 200:
            self.server.accepted.append(body)
        self._answer(status)

    def _answer(self, status):
        self.send_response(status)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass
