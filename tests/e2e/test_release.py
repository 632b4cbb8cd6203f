"""What a release holds for a project with no server: the tarball, the action that fetches it, and its workflows."""
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from ci_job import CI_ACTION, Jobs, bare_table
from scratch_clone import ScratchClone

from sim.loopback import LoopbackServer, Reply
from sim.service import BINARY
from sim.world import REGRESSION, SCENARIO

pytestmark = pytest.mark.counterpart
TOP = Path(__file__).parents[2]


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout.strip()


class Releases(LoopbackServer):
    def __init__(self, files):
        super().__init__()
        self.files = files

    def handle(self, request):
        return Reply(200, self.files[request.path]) if request.path in self.files else Reply(404, b"")


def check_runs_in_a_root_of_glibc_alone(tarball, world):
    root = world.folder / "root"
    (root / "any/where").mkdir(parents=True)
    output_of("tar", "-xzf", tarball, "-C", root / "any/where", "--strip-components=1")
    for path in map(Path, output_of("dpkg-query", "--listfiles", "libc6").split("\n")):
        if ".so" in path.name and path.is_file() and "gconv" not in path.parts:
            (root / path.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, root / path.relative_to("/"))
    for name in ("lib", "lib64"):
        if not (root / name).exists():
            (root / name).symlink_to(f"usr/{name}")
    tables = [world.project.nightly({SCENARIO: {"rps": 1000}})]
    world.project.merge()
    tables.append(world.project.nightly({SCENARIO: {"rps": 500}}).partition("\n")[2])
    shutil.copytree(world.project.path, root / "project.git")
    # The loader finds a program's folder through /proc, which a bare root lacks.
    inside = ["env", "LD_ORIGIN_PATH=/any/where/bin", *([] if os.geteuid() == 0 else ["unshare", "--map-root-user"]),
              "/usr/sbin/chroot", root, "/any/where/bin/nightjar"]
    assert REGRESSION in output_of(*inside, "verdict", "--git", "/project.git", "--results", "-", input="".join(tables))
    assert (root / "any/where/licences/packages.txt").read_text().count("libgit2") == 1


def test_the_tarball_runs_anywhere_and_the_action_runs_only_the_one_that_was_released(make_world, tmp_path):
    tarball = Path(output_of(TOP / "packaging/tarball", BINARY, tmp_path))
    check_runs_in_a_root_of_glibc_alone(tarball, make_world(start=False))

    version, content = tarball.name.split("-")[1], tarball.read_bytes()
    checksum = hashlib.sha256(content).hexdigest()
    releases = Releases({f"/v{version}/{tarball.name}": content,
                         f"/v{version}/SHA256SUMS": f"{'0' * 64}  other.deb\n{checksum}  {tarball.name}\n".encode()})
    jobs = Jobs(make_world(start=False))
    fetched = {"on_path": False, "version": version, "releases": releases.url}
    try:
        assert "cannot download" in jobs.run(**{**fetched, "version": "9.9.9"}).stdout
        assert "does not have the checksum" in jobs.run(**fetched, sha256="1" * 64).stdout
        assert "Stored 1 new run" in jobs.passes(bare_table(1000), **fetched).stdout
        releases.files[f"/v{version}/{tarball.name}"] += b"\0"
        done = jobs.run(bare_table(900), **fetched)
        assert done.returncode == 1 and "was not run" in done.stdout and len(jobs.files("runs")) == 1
    finally:
        releases.close()


def test_actionlint_accepts_what_init_writes_and_the_examples(tmp_path):
    clone = ScratchClone(tmp_path, "it's")
    clone.commit("Start")
    shutil.copytree(CI_ACTION, tmp_path / ".github/actions/ci")
    (tmp_path / "my bench.txt").write_text("BenchmarkGet-8 1000 250 ns/op\n")
    command = 'go test -bench . | tee "my bench.txt"'
    output_of(BINARY, "init", "my bench.txt", "--command", command, "--action", "./.github/actions/ci", cwd=tmp_path)
    workflows = tmp_path / ".github/workflows"
    _, bench, post = yaml.safe_load((workflows / "nightjar.yml").read_text())["jobs"]["bench"]["steps"]
    assert (bench["run"], post["with"]) == (command, {"files": "my bench.txt", "options": "--track it's"})
    shutil.copy(CI_ACTION / "example-forks.yml", workflows)
    shown = (TOP / "README.md").read_text().partition("```yaml\n")[2].partition("```")[0]
    (workflows / "readme.yml").write_text(shown.replace("OWNER/nightjar/", "./").replace("@TAG", ""))
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
