"""A simulated OpenAI chat endpoint on loopback, as judge and as drafter."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatModel(ThreadingHTTPServer):
    """`reply` maps a prompt to the JSON object that the model writes, or to an HTTP status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply = lambda prompt: {"result": "yes", "rationale": "It matches."}
        self.prompts = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"object": "list", "data": [{"id": "gpt-5.6-luna", "object": "model"}]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        prompt = "\n".join(str(message.get("content")) for message in request["messages"])
        self.server.prompts.append(prompt)
        if isinstance(reply := self.server.reply(prompt), int):
            return self._send(reply, {"error": {"message": "The model is not available."}})
        choice = {
            "index": 0,
            "finish_reason": "stop",
            "message": {"role": "assistant", "content": json.dumps(reply)},
        }
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        header = {"id": "1", "object": "chat.completion", "created": 1, "model": request["model"]}
        return self._send(200, header | {"choices": [choice], "usage": usage})

    def _send(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
