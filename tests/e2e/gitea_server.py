"""A real Gitea on loopback, with one user at first."""
import json
import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from sim.ports import reserve_port
from sim.service import wait_for

USER = "acme"
SETTINGS = """\
RUN_USER = {account}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self):
        program = shutil.which("gitea")
        assert program, "gitea is not on PATH"
        # Gitea refuses to be root, and another account cannot reach pytest's folders, nor perhaps the program's.
        self._folder = tempfile.TemporaryDirectory(prefix="nightjar-gitea-")
        folder = Path(self._folder.name)
        self._options = {"cwd": folder, "stdin": subprocess.DEVNULL}
        account = pwd.getpwuid(os.geteuid())
        if account.pw_uid == 0:
            account = pwd.getpwnam("nobody")
            program = shutil.copy(program, folder)
            self._options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        self._options["env"] = {"HOME": str(folder), "USER": account.pw_name, "PATH": os.defpath}
        port = reserve_port(self)
        self.url = f"http://127.0.0.1:{port}"
        (folder / "app.ini").write_text(SETTINGS.format(account=account.pw_name, folder=folder, port=port))
        for path in (folder, folder / "app.ini"):
            os.chown(path, account.pw_uid, -1)
        self._command = [program, "--config", folder / "app.ini"]
        self._run("migrate")
        self.token = self.add_user(USER)
        self._process = subprocess.Popen([*self._command, "web"], stdout=subprocess.DEVNULL, **self._options)

    def add_user(self, name, scopes="all"):
        """Returns a token of the user's."""
        self._run("admin", "user", "create", "--username", name, "--password", secrets.token_hex(12),
                  "--email", f"{name}@example.invalid", "--must-change-password=false")
        return self._run("admin", "user", "generate-access-token", "-u", name, "--scopes", scopes, "--raw").strip()

    def _run(self, *arguments):
        return subprocess.check_output([*self._command, *arguments], text=True, **self._options)

    def call(self, method, path, body=None, token=None):
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", body and json.dumps(body).encode(), method=method,
                                         headers={"Authorization": f"token {token or self.token}",
                                                  "Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.loads(reply.read() or "null")

    def insist(self, method, path, body=None):
        """For as long as Gitea is starting, or is still working out whether a PR can be merged."""
        def attempt():
            assert self._process.poll() is None, "Gitea has exited"
            try:
                return [self.call(method, path, body)]
            except urllib.error.URLError as error:
                if getattr(error, "code", 405) != 405:
                    raise

        return wait_for(attempt, f"Gitea to accept {method} {path}")[0]

    def close(self):
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()
