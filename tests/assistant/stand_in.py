"""Runs a host against a stand-in for its API, and prints the requests that it sent, as a JSON list.

    unshare -rn python stand_in.py PROGRAM [ARGUMENT...]

It refuses to run anywhere but in a network namespace that has only loopback.
"""

import json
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
        self.send_error(400)  # a host gives up at once on this


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("there is more than loopback here")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Recorder).serve_forever, daemon=True).start()
    subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=120)
    json.dump(requests, sys.stdout)
