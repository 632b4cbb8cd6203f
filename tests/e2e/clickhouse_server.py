"""Debian's ClickHouse server on loopback, with a configuration and a folder of its own."""

import collections
import json
import os
import re
import shutil
import subprocess
import time
import urllib.error
import urllib.request

from sim.loopback import LoopbackServer, Reply
from sim.ports import reserve_port
from sim.service import wait_for

PASSWORD = "s3cret/of the+warehouse"

CONFIG = """<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>{port}</http_port>
  <path>{folder}/data/</path>
  <users_config>{folder}/users.xml</users_config>
  <mark_cache_size>5368709120</mark_cache_size>
  <timezone>Asia/Kolkata</timezone>
</yandex>"""

PROFILES = {
    "default": "<log_queries>0</log_queries>",
    "reader": "<readonly>1</readonly>",
    "tuner": "<readonly>2</readonly>",
    "capped": "<max_rows_to_group_by>5</max_rows_to_group_by><group_by_overflow_mode>any</group_by_overflow_mode>",
    "small": "<max_result_rows>40</max_result_rows>",
    "rationed": "<readonly>1</readonly>",
}
# For the user of that name: two statements in three seconds.
QUOTAS = "<default/><rationed><interval><duration>3</duration><queries>2</queries></interval></rationed>"


def users_xml():
    profiles = "".join(f"<{name}>{settings}</{name}>" for name, settings in PROFILES.items())
    users = "".join(
        f"<{name}><password>{'' if name == 'default' else PASSWORD}</password><profile>{name}</profile>"
        f"<networks><ip>127.0.0.1</ip></networks><quota>{name if name == 'rationed' else 'default'}</quota></{name}>"
        for name in PROFILES
    )
    return f"<yandex><profiles>{profiles}</profiles><users>{users}</users><quotas>{QUOTAS}</quotas></yandex>"


class ClickHouse:
    def __init__(self, folder):
        program = shutil.which("clickhouse-server", path=os.environ["PATH"] + ":/usr/sbin")
        assert program, "clickhouse-server is not installed"
        port = reserve_port(self)
        self.url = f"http://127.0.0.1:{port}"
        (folder / "config.xml").write_text(CONFIG.format(port=port, folder=folder))
        (folder / "users.xml").write_text(users_xml())
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen(
                [program, f"--config-file={folder}/config.xml"], cwd=folder, stdout=log, stderr=log
            )
        try:
            wait_for(lambda: self.process.poll() is not None or self.answers(), "ClickHouse to start")
            assert self.process.poll() is None, (folder / "log").read_text()
        except BaseException:
            self.stop()
            raise

    def answers(self):
        try:
            return self.sql("SELECT 1") == "1\n"
        except OSError:
            return False

    def sql(self, statement):
        try:
            with urllib.request.urlopen(self.url, statement.encode(errors="surrogateescape"), timeout=60) as reply:
                return reply.read().decode()
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read().decode()) from None

    def insert(self, table, rows):
        lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
        self.sql(f"INSERT INTO {table} FORMAT JSONEachRow\n{lines}")

    def stop(self):
        self.process.kill()
        self.process.wait()


class Relay(LoopbackServer):
    """Stands before the server, so that a test can see its statements and fail them."""

    def __init__(self, server):
        self.server = server
        self.shapes = collections.Counter()
        # The public server's quota, which Debian's is too old to have. Its hour ends when `shapes` is cleared.
        self.per_shape = None
        super().__init__()

    def quota_refusal(self, statement):
        # As normalizeQuery: statements that differ only in their literals, or lists of them, have one shape.
        shape = re.sub(r"\?(, \?)+", "?..", re.sub(r"'[^']*'|\b\d+\b", "?", statement))
        self.shapes[shape] += 1
        if self.per_shape is None or self.shapes[shape] <= self.per_shape:
            return None
        end = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(time.time() + 1))
        return Reply(500, (
            "Code: 201. DB::Exception: Quota for user `play` for 3600s has been exceeded: queries_per_normalized_hash "
            f"= {self.shapes[shape]}/{self.per_shape}. Interval will end at {end}. (QUOTA_EXCEEDED)\n").encode())

    def handle(self, request):
        if refusal := self.quota_refusal(request.body.decode()):
            return refusal
        headers = {name: value for name, value in request.headers.items() if name.startswith("x-clickhouse")}
        passed_on = urllib.request.Request(self.server.url + request.target, request.body, headers)
        try:
            reply = urllib.request.urlopen(passed_on)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return Reply(reply.status, reply.read())

    def reduced_runs(self):
        lists = [re.search(r"run_id IN \((.*?)\)", request.body.decode()) for request in list(self.requests)]
        return [run for found in lists if found for run in re.findall("'(.*?)'", found[1])]

    def wait_for_polls(self):
        """The second to begin shows that a whole one has ended."""
        def polls():
            return sum(b"GROUP BY day FORMAT" in request.body for request in list(self.requests))

        goal = polls() + 2
        wait_for(lambda: polls() >= goal, "the service to poll the warehouse")
