"""A mock of an OpenAI-style embeddings service, on this computer."""

import json
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def vector(text):
    counts = [0.0] * 16
    for word in text.split():
        counts[zlib.crc32(word.encode()) % 16] += 1
    return counts


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        mock.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        texts = mock.body["input"]
        key = self.headers["Authorization"]
        mock.requests.append((self.path, key))
        status, headers = mock.fault(texts) or (200, {})
        answer = {"error": {"message": f"Refused, with {key}"}}
        if status == 200:
            mock.paid += texts
            entries = [{"index": i, "embedding": mock.model(text)} for i, text in enumerate(texts)]
            answer = {"data": entries[::-1]}
        body = json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    """The mock lists its `requests` and the texts `paid` for, and keeps the last `body`.

    Its `model` gives a text's vector, and `fault` may give a failing answer.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as mock:
        mock.requests = []
        mock.paid = []
        mock.model = vector
        mock.fault = lambda texts: None
        if tls:
            mock.socket = tls.wrap_socket(mock.socket, server_side=True)
        mock.address = f"{'https' if tls else 'http'}://127.0.0.1:{mock.server_port}/v1"
        mock.name = f"service:own/model:v1@{mock.address}"
        thread = threading.Thread(target=mock.serve_forever, args=[0.01])
        thread.start()
        try:
            yield mock
        finally:
            mock.shutdown()
            thread.join()
