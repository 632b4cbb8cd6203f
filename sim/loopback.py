"""An HTTP server on loopback that records its requests and fails on demand."""
import json
import re
import ssl
import subprocess
import threading
import time
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Callable
from urllib.parse import parse_qsl, urlsplit

from .ports import reserve_port

Json = Any


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # Names in lower case.
    body: bytes
    at: float = field(default_factory=time.time)
    status: int = 0  # Of the reply, once there is one.

    @property
    def path(self) -> str:
        return urlsplit(self.target).path

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query))

    def json(self) -> Json:
        return json.loads(self.body)

    def matches(self, pattern: str) -> bool:
        return re.search(pattern, f"{self.method} {self.path}") is not None


@dataclass
class Reply:
    status: int  # 0 closes the connection with no reply.
    body: Json = b""  # Bytes are sent as they are.
    headers: dict[str, str] = field(default_factory=dict)
    breaks_off: bool = False  # The connection ends before the length that was announced.

    def encoded(self) -> bytes:
        return self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()


# Stands between a request and its handling: it may call the second argument, or not.
Interceptor = Callable[[Request, Callable[[], Reply]], Reply]


def make_certificate(folder: Path) -> Path:
    """A self-signed certificate for 127.0.0.1. Its key is beside it, with the suffix .key."""
    path = folder / "loopback.pem"
    # Mbed TLS, which libgit2 may be built with, looks for the address among the DNS names.
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1,DNS:127.0.0.1", "-days", "2",
                    "-out", path, "-keyout", path.with_suffix(".key")], check=True, capture_output=True)
    return path


class LoopbackServer:
    def __init__(self, certificate: Path | None = None) -> None:
        self.requests: list[Request] = []
        self.interceptors: list[Interceptor] = []
        self.crashes: list[str] = []  # Of this server's own code.
        self.closed = threading.Event()
        self._server = _Server(self, certificate)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def handle(self, request: Request) -> Reply:
        raise NotImplementedError

    def close(self) -> None:
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def seen(self, pattern: str) -> list[Request]:
        """The requests whose "METHOD /path" holds the regular expression."""
        return [request for request in list(self.requests) if request.matches(pattern)]

    def fail(self, pattern: str, how: Reply | str, times: int = 1) -> Callable[[], None]:
        """Fails the next requests that match: with a reply, or by "timeout" (never handled) or "lost" (handled, but
        the reply is dropped). Returns a function that ends the fault early."""
        remaining = iter(range(times))

        def intercept(request: Request, proceed: Callable[[], Reply]) -> Reply:
            if not request.matches(pattern) or next(remaining, None) is None:
                return proceed()
            if how == "lost":
                proceed()
            elif how == "timeout":
                self.closed.wait()
            return how if isinstance(how, Reply) else Reply(0)

        self.interceptors.append(intercept)
        return lambda: self.interceptors.remove(intercept)

    def answer(self, request: Request) -> Reply:
        self.requests.append(request)

        def through(chain: list[Interceptor]) -> Reply:
            return chain[0](request, lambda: through(chain[1:])) if chain else self.handle(request)

        try:
            reply = through(list(self.interceptors))
        except Exception:
            self.crashes.append(f"{request.method} {request.target}: {traceback.format_exc()}")
            reply = Reply(500)
        request.status = reply.status
        return reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, owner: LoopbackServer, certificate: Path | None) -> None:
        super().__init__(("127.0.0.1", reserve_port(owner)), _Handler)
        self.owner = owner
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients are killed, time out and refuse certificates on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self._read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self._read(size + 2)[:size]
        self.rfile.readline()
        return body

    def _read(self, size: int) -> bytes:
        data = self.rfile.read(size)
        if len(data) < size:
            raise ConnectionError("the request was cut short")
        return data

    def _serve(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.owner.answer(Request(self.command, self.path, headers, self._read_body()))
        if reply.status == 0:
            self.close_connection = True
            return
        body = reply.encoded()
        self.send_response(reply.status)
        self.close_connection |= reply.breaks_off
        length = len(body) + reply.breaks_off
        for name, value in {"Content-Type": "application/json", "Content-Length": length, **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve

    def log_message(self, format: str, *args: object) -> None:
        pass
