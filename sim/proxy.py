"""A proxy that wants a password, and tunnels to one server on loopback only."""
import base64
import secrets
import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit

from .ports import reserve_port


class Proxy(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, to_url: str) -> None:
        super().__init__(("127.0.0.1", reserve_port(self)), _Relay)
        self.target = urlsplit(to_url)
        self.password = f"{secrets.token_hex(8)}+{secrets.token_hex(2)}"  # In a URL's password, a plus is no space.
        self.url = f"http://user:{self.password}@127.0.0.1:{self.server_address[1]}"
        self.tunnels = 0
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """Either side may hang up."""


class _Relay(socketserver.StreamRequestHandler):
    rbufsize = 0
    server: Proxy

    def _authorised_head(self) -> bytes:
        """Empty if the client gave up."""
        credentials = base64.b64encode(f"user:{self.server.password}".encode())
        while True:
            head = b""
            while not head.endswith(b"\r\n\r\n"):
                if not (line := self.rfile.readline()):
                    return b""
                head += line
            if credentials in head:
                return head
            self.wfile.write(b'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="proxy"'
                             b"\r\nContent-Length: 0\r\n\r\n")

    def handle(self) -> None:
        if not self._authorised_head().startswith(f"CONNECT {self.server.target.netloc} ".encode()):
            return
        self.server.tunnels += 1
        with socket.create_connection(("127.0.0.1", self.server.target.port or 443)) as upstream:
            self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other = {self.connection: upstream, upstream: self.connection}
            while True:
                for ready in select.select(list(other), [], [])[0]:
                    if not (data := ready.recv(65536)):
                        return
                    other[ready].sendall(data)
