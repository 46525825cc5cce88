"""Holds one conversation with CodeBuddy's engine, playing both the person and the model.

    unshare -rn python engine_driver.py ENGINE [OPTION...] < turns.json

A turn has the person's words under `say`, their `answer` to any pop-up, and the model's `replies` in order. A reply is
a piece of a streamed chat completion, or an HTTP status. It prints the names of the tools that the engine asked about.
It refuses to run anywhere but in a network namespace that has only loopback.
"""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BATCH = "BATCH_TOKEN"
"""In a reply, this stands for the token of the batch that the model was last shown."""
TITLE = "店里的事"
PAUSE_SECONDS = 2
"""The engine tidies up after it has answered, and mixes up a prompt that comes sooner than a person could type one."""
replies = []


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request.get("tools"):
            reply = replies.pop(0) if replies else 400
        else:
            reply = {"content": json.dumps({"isNewTopic": True, "title": TITLE})}
        if isinstance(reply, int):
            self.respond(reply, "application/json", json.dumps({"code": 14018, "msg": "Credits exhausted"}))
            return
        choice = {"index": 0, "delta": reply, "finish_reason": "tool_calls" if "tool_calls" in reply else "stop"}
        chunk = json.dumps({"id": os.urandom(16).hex(), "choices": [choice]})
        for token in re.findall(r"batch\W+(b[0-9a-f]{12})\b", json.dumps(request))[-1:]:
            chunk = chunk.replace(BATCH, token)
        self.respond(200, "text/event-stream", f"data: {chunk}\n\ndata: [DONE]\n\n")

    def respond(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


def send(engine, **message):
    print(json.dumps(message), file=engine.stdin, flush=True)


def converse_over_acp(engine, turns):
    """Built-in commands and titles exist only under this protocol. The turns must need no permission."""

    def request(method, **parameters):
        send(engine, jsonrpc="2.0", id=method, method=method, params=parameters)
        return next(event for event in map(json.loads, engine.stdout) if event.get("id") == method).get("result")

    request("initialize", protocolVersion=1, clientCapabilities={})
    session = request("session/new", cwd=os.getcwd(), mcpServers=[])["sessionId"]
    for turn in turns:
        replies[:] = turn["replies"]
        request("session/prompt", sessionId=session, prompt=[{"type": "text", "text": turn["say"]}])
        time.sleep(PAUSE_SECONDS)
    return []


def converse_once(engine, turns):
    """A fork takes its first prompt only in this way."""
    (turn,) = turns
    replies[:] = turn["replies"]
    engine.communicate(turn["say"])
    return []


def converse(engine, turns):
    asked = []
    hello = {"subtype": "initialize", "capabilities": {"askUserQuestion": True}}
    send(engine, type="control_request", request_id="hello", request=hello)
    for turn in turns:
        replies[:] = turn["replies"]
        send(engine, type="user", message={"role": "user", "content": turn["say"]})
        for event in map(json.loads, engine.stdout):
            if event["type"] == "result" and not replies:
                break
            if event["type"] == "control_request" and event["request"]["subtype"] == "can_use_tool":
                asked.append(event["request"]["tool_name"])
                answer = {"request_id": event["request_id"], "response": turn["answer"] or {"allowed": False}}
                send(engine, type="control_response", response={"subtype": "success"} | answer)
        else:
            sys.exit("the engine ended before it answered")
        time.sleep(PAUSE_SECONDS)
    return asked


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("there is more than loopback here")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    env = os.environ | {"CODEBUDDY_API_KEY": "made-up", "CODEBUDDY_BASE_URL": f"http://127.0.0.1:{server.server_port}"}
    hold = converse_over_acp if "--acp" in sys.argv else converse_once if "-p" in sys.argv else converse
    streams = ["--input-format=stream-json", "--output-format=stream-json", "--verbose"]
    command = sys.argv[1:] + (streams if hold is converse else [])
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as engine:
        watchdog = threading.Timer(120, engine.kill)
        watchdog.start()
        try:
            json.dump(hold(engine, json.load(sys.stdin)), sys.stdout)
        finally:
            engine.terminate()
            watchdog.cancel()
