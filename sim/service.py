"""Runs the real `nightjar serve`, and talks to it."""
import contextlib
import hashlib
import hmac
import http.client
import json
import os
import re
import secrets
import sqlite3
import subprocess
import time
import uuid
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Callable, Mapping, TypeVar
from urllib.parse import urlencode

from .loopback import Json
from .ports import reserve_port
from .project import iso

BINARY = Path(os.environ.get("NIGHTJAR", Path(__file__).parents[1] / "build/nightjar")).resolve()
# Only a failure waits this long, so it can allow for a sanitizer on a busy machine.
PATIENCE_SECONDS = float(os.environ.get("NIGHTJAR_TEST_PATIENCE", 90))

T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], what: str = "the condition") -> T:
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return value


def _toml_value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(to_toml(value).splitlines()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    if isinstance(value, datetime):
        return iso(value)
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def to_toml(table: Mapping[str, object]) -> str:
    """Keys whose value is None are left out."""
    return "".join(f"{key} = {_toml_value(value)}\n" for key, value in table.items() if value is not None)


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Json:
        return json.loads(self.body)

    def expect_success(self) -> Json:
        if not 200 <= self.status < 300:
            raise AssertionError(f"the service answered {self.status}: {self.body[:500]!r}")
        return self.json()


class Service:
    """`config` and `env` may be changed between starts. A variable that is None is unset."""

    def __init__(self, folder: Path, config: Json, env: Mapping[str, str | None]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.config: Json = {"listen": f"127.0.0.1:{reserve_port(self)}", "data_dir": "data", **config}
        self.config_path = folder / "nightjar.toml"
        self.webhook_secret, self.write_token, self.read_token = (secrets.token_hex(16) for _ in range(3))
        self.env: dict[str, str | None] = {
            "NIGHTJAR_WEBHOOK_SECRET": self.webhook_secret, "NIGHTJAR_WRITE_TOKEN": self.write_token,
            "NIGHTJAR_READ_TOKEN": self.read_token, **env}
        self.process: subprocess.Popen[bytes] | None = None
        self.port = 0
        self._log = folder / "service.log"
        self._output = folder / "service.out"
        self._log.touch()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NIGHTJAR_")}
        return inherited | {name: value for name, value in self.env.items() if value is not None}

    def command(self, name: str, *arguments: str | Path) -> list[str | Path]:
        self.config_path.write_text(to_toml(self.config))
        return [BINARY, name, "--config", self.config_path, *arguments]

    def run(self, name: str, *arguments: str | Path) -> "subprocess.CompletedProcess[str]":
        """Runs a command that takes --config, such as doctor, to its end."""
        return subprocess.run(self.command(name, *arguments), env=self.environment(), capture_output=True, text=True,
                              timeout=PATIENCE_SECONDS)

    def start(self, *arguments: str, wrapper: tuple[str, ...] = ()) -> None:
        """`wrapper` is a program that executes the service, such as prlimit."""
        earlier = len(self.events("listening"))
        with self._log.open("ab") as log, self._output.open("ab") as output:
            process = subprocess.Popen([*wrapper, *self.command("serve", *arguments)], env=self.environment(),
                                       stdout=output, stderr=log, start_new_session=True)
        self.process = process
        wait_for(lambda: process.poll() is not None or len(self.events("listening")) > earlier, "the service to listen")
        if len(self.events("listening")) == earlier:
            self.process = None
            raise RuntimeError(f"the service did not start:\n{self.log()[-2000:]}")
        self.port = self.events("listening")[-1]["port"]

    def stop(self) -> int:
        """By SIGTERM. Returns its exit status; 0 if it was not running."""
        if self.process is None:
            return 0
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()
            process.wait()

    def restart(self) -> None:
        self.stop()
        self.start()

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def output(self) -> str:
        return self._output.read_text()

    def events(self, name: str) -> list[Json]:
        whole_lines = self.log().split("\n")[:-1]
        return [json.loads(line) for line in whole_lines if f'"event":"{name}"' in line]

    def log_faults(self, other_secrets: list[str]) -> list[str]:
        """What must never be in the log: a sanitizer's report or a secret."""
        log = self.log()
        own = [line for name, value in self.env.items() if value and re.search("(SECRET|TOKEN|KEY|WEBHOOK)$", name)
               for line in value.splitlines() if not line.startswith("-----")]
        faults = [f"the log holds the secret {secret}" for secret in own + other_secrets if secret in log]
        report = re.search(r"\w+Sanitizer|runtime error:|terminate called", log)
        return faults + ([log[report.start():][:8000]] if report else [])

    def open_store(self) -> contextlib.closing[sqlite3.Connection]:
        return contextlib.closing(sqlite3.connect(self.folder / "data/nightjar.db", timeout=PATIENCE_SECONDS))

    def sql(self, statement: str) -> list[Json]:
        """On its SQLite file, for what no request can do, such as checking its integrity."""
        with self.open_store() as database, database:
            return database.execute(statement).fetchall()

    def roll_back(self, backup: Path) -> None:
        """Overwrites its SQLite file while it runs."""
        with contextlib.closing(sqlite3.connect(backup)) as old, self.open_store() as live:
            old.backup(live)

    def request(self, method: str, path: str, body: Json = None, token: str | None = None,
                headers: Mapping[str, str] | None = None) -> Response:
        """With the write token, unless `token` is another or empty. A dict is sent as JSON."""
        token = self.write_token if token is None else token
        text = json.dumps(body) if isinstance(body, dict) else body
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, text.encode() if isinstance(text, str) else text,
                               {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})})
            reply = connection.getresponse()
            return Response(reply.status, reply.headers, reply.read())
        finally:
            connection.close()

    def webhook(self, event: str, payload: Json, form: bool = False) -> Response:
        body = (urlencode({"payload": json.dumps(payload)}) if form else json.dumps(payload)).encode()
        signature = hmac.new(self.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
        return self.request("POST", "/webhook", body, "", {
            "Content-Type": "application/x-www-form-urlencoded" if form else "application/json",
            "X-GitHub-Event": event, "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-Hub-Signature-256": f"sha256={signature}"})
