"""Runs a host against a stand-in for its API, and prints the requests that it sent, as a JSON list.

    unshare -rn python stand_in.py PROGRAM [ARGUMENT...]

With REPLY in the environment the model says that; otherwise every request is refused.
It refuses to run anywhere but in a network namespace that has only loopback.
"""

import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8099
requests = []


class Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if not (reply := os.environ.get("REPLY")):
            self.send_error(400)  # a host gives up at once on this
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write((as_anthropic if "/messages" in self.path else as_openai)(reply).encode())


def as_openai(reply):
    choice = {"index": 0, "delta": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
    return f"data: {json.dumps({'id': 'r1', 'choices': [choice]})}\n\ndata: [DONE]\n\n"


def as_anthropic(reply):
    usage = {"input_tokens": 1, "output_tokens": 1}
    events = {
        "message_start": {"message": {"id": "m1", "role": "assistant", "model": "m", "content": [], "usage": usage}},
        "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
        "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": reply}},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "end_turn"}, "usage": usage},
        "message_stop": {},
    }
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name, **rest})}\n\n" for name, rest in events.items())


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("there is more than loopback here")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Recorder).serve_forever, daemon=True).start()
    subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=120)
    json.dump(requests, sys.stdout)
