"""A small clone with a working tree."""

import subprocess


class ScratchClone:
    def __init__(self, path, branch="master", object_format="sha1"):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", branch, f"--object-format={object_format}")

    def git(self, *arguments):
        command = ["git", "-C", self.path, "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, subject):
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")
