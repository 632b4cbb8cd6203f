"""Debian's PostgreSQL on loopback, with a cluster of its own."""
import glob
import os
import shutil
import subprocess
import tempfile

from sim.ports import reserve_port
from sim.service import wait_for

PASSWORD = "the-database-password"


class Postgres:
    def __init__(self):
        search = os.pathsep.join([os.environ["PATH"], *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)])
        initdb = shutil.which("initdb", path=search)
        assert initdb, "PostgreSQL is not installed"
        self._programs = os.path.dirname(os.path.realpath(initdb))
        # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = tempfile.mkdtemp(prefix="nightjar-postgres-")
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = reserve_port(self)
        with open(f"{self._folder}/password", "w") as file:
            file.write(PASSWORD)
        self._run("initdb", "-D", "data", "-U", "nightjar", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8",
                  "--no-locale", "--no-sync")
        self.url = f"postgresql://nightjar:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        self.start()

    def _run(self, program, *arguments):
        done = subprocess.run([f"{self._programs}/{program}", *arguments], cwd=self._folder, user=self._user,
                              capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", f"-p {self.port} -h 127.0.0.1 -k ''")
        self._running = True

    def crash(self):
        """No checkpoint, so the next start recovers from the log."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
        self._running = False

    def close(self):
        if self._running:
            self.crash()
        shutil.rmtree(self._folder)


class PgBouncer:
    """Debian's pooler, in front of that server."""

    def __init__(self, postgres, folder, **settings):
        program = shutil.which("pgbouncer", path=os.environ["PATH"] + ":/usr/sbin")
        assert program, "PgBouncer is not installed"
        port = reserve_port(self)
        self.url = postgres.url.replace(f":{postgres.port}/", f":{port}/")
        settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": "", "auth_type": "any"}
        if os.geteuid() == 0:
            settings["user"] = "nobody"
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={postgres.port} user=nightjar password={PASSWORD}\n"
            "[pgbouncer]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()))
        log = folder / "pgbouncer.log"
        with log.open("w") as file:
            self._process = subprocess.Popen([program, folder / "pgbouncer.ini"], stderr=file)
        wait_for(lambda: self._process.poll() is not None or "process up" in log.read_text(), "PgBouncer to start")
        assert self._process.poll() is None, log.read_text()

    def close(self):
        self._process.kill()
        self._process.wait()
