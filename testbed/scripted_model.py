"""A model that follows a script, behind an OpenAI-compatible endpoint on loopback. It serves feeds too."""

import json
import threading
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from testbed.launcher import PATIENCE
from testbed.things import Thing, read


def use(tool, **arguments):
    """The step in which the model calls a tool."""
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"id": f"call-{id(function)}", "type": "function", "function": function}]}


class Gate(threading.Event):
    """A step that keeps the model waiting until the test calls `set`. The model then takes `step`."""

    def __init__(self, step="Late."):
        super().__init__()
        self.step, self.reached = step, False

    def __call__(self, _):
        self.reached = True
        self.wait(PATIENCE)
        return self.step


class Request(Thing):
    @property
    def prompt(self):
        return next(message.content for message in self.messages if message.role == "user")

    @property
    def material(self):
        return read(self.prompt.split("\n")[1])

    @property
    def asked(self):
        return self.prompt.partition("\n\nREQUEST from ")[2].split("\n")[1:]

    @property
    def result(self):
        """What the last tool call returned."""
        content = self.messages[-1].content
        return read(content) if content.startswith(("[", "{")) else content

    @property
    def tool_names(self):
        return {tool.function.name for tool in self.get("tools", [])}

    def label(self, words):
        shown = self.result if self.messages[-1].role == "tool" else self.material.recent_talk
        return next(each.source for each in shown if words in each.text)


class ScriptedModel(ThreadingHTTPServer):
    """A step is a text, a tool call, an error's status, or a function from the request to one of those."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.steps, self.otherwise = [], deque(), "Unscripted."
        self.failing, self.pages, self.fetches = {}, {}, defaultdict(int)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def will(self, *steps):
        self.steps.extend(steps)

    @property
    def last(self):
        return self.requests[-1]

    def answer(self, request):
        self.requests.append(request)
        step = self.failing.get(request.model) or (self.steps.popleft() if self.steps else self.otherwise)
        while callable(step):
            step = step(request)
        if isinstance(step, int):
            return step, {"error": {"message": "The key sk-secret is wrong."}}
        message = {"role": "assistant", **(step if isinstance(step, dict) else {"content": step})}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        about = {"id": "1", "object": "chat.completion", "created": 1, "model": request.model}
        return 200, {**about, "choices": [choice], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        request = Request(read(self.rfile.read(int(self.headers["Content-Length"]))))
        status, answer = self.server.answer(request)
        self._send(status, json.dumps(answer))

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.server.fetches[self.path] += 1
        self._send(200 if page else 404, page or "")

    def _send(self, status, text):
        with suppress(ConnectionError):  # The agent hangs up when it is stopped.
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
