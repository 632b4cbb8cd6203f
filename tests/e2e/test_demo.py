"""The demo checks its own story; this checks that it runs, says what it is, serves, and agrees with the README."""
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

from sim.github_repo import VERDICT

ROOT = Path(__file__).parents[2]
DEMO = [sys.executable, "-B", "-m", "sim.demo"]


def test_the_demo_tells_its_story_and_serves_until_it_is_stopped():
    with subprocess.Popen([*DEMO, "--serve"], cwd=ROOT, stdout=subprocess.PIPE, text=True) as demo:
        try:
            printed = ""
            while not (address := re.search(r"dashboard is at (\S+)", printed)):
                printed += (line := demo.stdout.readline())
                assert line, printed
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"acme/keeper" in direct.open(address[1] + "api/v1/repos").read()
        finally:
            demo.terminate()
        demo.communicate()
    assert demo.returncode == 0
    story = ("simulated", ", open:", "one of 2 suspects", "changed no file", "ruled it out", "likely from this PR",
             "Block", ", closed:", "since recovered", "fixed a regression", "Ship")
    assert re.search(".*".join(story), printed, re.S), printed


def test_the_readme_quotes_the_demo_s_comments_down_to_their_first_fold():
    printed = subprocess.run([*DEMO, "--raw"], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    without_links = re.sub(r"\[([^\[\]]*)\]\(http[^)]*\)", r"\1", printed)
    comments = [text.partition("<details>")[0].strip() for text in without_links.split(VERDICT)[1:]]
    blocks = re.findall(r"(?:^>.*\n)+", (ROOT / "README.md").read_text(), re.M)
    assert len(blocks) == 3
    for block in blocks:
        # A comment breaks its lines where they end. A file needs a backslash for that.
        assert re.sub(r"^> ?|\\$", "", block, flags=re.M).strip() in comments
