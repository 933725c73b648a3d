"""A server on loopback that speaks Gemini's API and OpenAI's. It hears nothing: its answers are scripted.

with LanguageModelServer() as server:
    environment = server.gemini_environment  # or: --judge-url server.openai_url
    server.script = [failure(503), says("{}")]  # used up in order; after that `server.respond` answers
"""

import base64
import hashlib
import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "test-key-5f0c2a9e71d4"


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    time: float = field(default_factory=time.monotonic)

    @property
    def gemini(self):
        return self.path.endswith(":generateContent")

    @property
    def model(self):
        return re.search(r"models/(.+):", self.path)[1] if self.gemini else self.body["model"]

    @property
    def parts(self):
        return self.body["contents"][0]["parts"] if self.gemini else self.body["messages"][0]["content"]

    @property
    def prompt(self):
        return self.parts[0]["text"]

    @property
    def audio(self):
        return self.parts[1]["inlineData" if self.gemini else "input_audio"]["data"]

    @property
    def wav(self):
        return base64.b64decode(self.audio.removeprefix("data:;base64,"), validate=True)

    @property
    def schema(self):
        if self.gemini:
            return self.body["generationConfig"]["responseJsonSchema"]
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def fingerprint(self):
        return hashlib.sha256(self.prompt.encode() + self.wav).hexdigest()


def good_answer(request):
    """A valid answer that follows from the request alone, and differs between requests."""
    number, fields = int(request.fingerprint, 16), request.schema["properties"]
    if "predicted_emotion" in fields:
        labels = fields["predicted_emotion"]["enum"]
        answer = {"predicted_emotion": labels[number % len(labels)]}
    elif "event_scores" in fields:
        events = fields["event_scores"]["properties"]
        answer = {"event_scores": {event: (number >> 2 * place) % 4 for place, event in enumerate(events)}}
    else:
        score, styles = number % 5, fields["dominant_style"]["enum"]
        answer = {"target_style_score": score, "target_style_success": score >= 3, "dominant_style": styles[0]}
        answer["style_scores"] = dict.fromkeys(styles, score)
    return answer | {"confidence": 0.9, "rationale": f"A test server's answer to {request.fingerprint[:12]}."}


def says(text=None, *, thought=None, version=None, ended_by=None, after=0):
    """A reply with status 200. `text` defaults to a good answer, and `ended_by` is "length" or "blocked"."""

    def respond(request):
        time.sleep(after)
        said = json.dumps(good_answer(request)) if text is None else text(request) if callable(text) else text
        model = request.model if version is None else version
        if not request.gemini:
            message = {"role": "assistant", "content": f"<think>{thought}</think>{said}" if thought else said}
            finish = {None: "stop", "length": "length", "blocked": "content_filter"}[ended_by]
            usage = {"prompt_tokens": 400, "completion_tokens": 100, "total_tokens": 500}
            if request.body.get("stream"):
                return _streamed(model, message["content"], finish, usage)
            choices = [{"index": 0, "message": message, "finish_reason": finish}]
            return 200, {}, {"id": "1", "object": "chat.completion", "model": model, "choices": choices, "usage": usage}
        usage = {"promptTokenCount": 400, "candidatesTokenCount": 30, "thoughtsTokenCount": 70}
        body = {"modelVersion": model, "usageMetadata": usage}
        if ended_by == "blocked":
            return 200, {}, body | {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
        parts = [*([{"text": thought, "thought": True}] if thought else []), {"text": said}]
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "MAX_TOKENS" if ended_by else "STOP"}
        return 200, {}, body | {"candidates": [candidate]}

    return respond


def _streamed(model, text, finish, usage):
    choices = [{"delta": {"content": text[start : start + 7]}} for start in range(0, len(text), 7)]
    choices.append({"delta": {"content": None}, "finish_reason": finish})
    chunks = [*({"choices": [choice], "usage": None} for choice in choices), {"choices": [], "usage": usage}]
    events = [*(json.dumps(chunk | {"model": model}) for chunk in chunks), "[DONE]"]
    return 200, {"Content-Type": "text/event-stream"}, "".join(f"data: {event}\r\n\r\n" for event in events).encode()


def failure(status, message="No.", *, details=(), headers=None):
    error = {"code": status, "message": message, "details": list(details)}
    return lambda _request: (status, headers or {}, {"error": error})


def rate_limited(delay, quota="GenerateRequestsPerMinutePerProjectPerModel"):
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{delay}s"},
    ]
    by_gemini, by_openai = failure(429, details=details), failure(429, headers={"Retry-After": str(delay)})
    return lambda request: (by_gemini if request.gemini else by_openai)(request)


def out_of_quota(request):
    if request.gemini:
        return rate_limited(0.01, "GenerateRequestsPerDayPerProjectPerModel")(request)
    return 429, {}, {"error": {"message": "No credit.", "type": "insufficient_quota", "code": "insufficient_quota"}}


class LanguageModelServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, respond=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond, self.script, self.requests = respond or says(), [], []
        self.files = {}  # served to GET, by path
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.openai_url = f"{self.url}/v1"
        self.gemini_environment = {"GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up, and are killed, on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        with self.server.lock:
            self.server.requests.append(request)
            respond = self.server.script.pop(0) if self.server.script else self.server.respond
        known = re.fullmatch(r"/v1beta/models/.+:generateContent|/v1/chat/completions", self.path)
        self._send(*(respond if known else failure(404))(request))

    def do_GET(self):
        content = self.server.files.get(self.path.partition("?")[0])
        self._send(404 if content is None else 200, {}, content or b"")

    def _send(self, status, headers, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(content)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_arguments):
        pass
