import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from extraction_sites import Unrendered, body, classic, paths, run, words_of

from pagecut import PagecutError, Rules

LEARNER = """
import sys
from extraction_sites import Unrendered, classic, paths, run
with Unrendered(sys.argv[1]) as extractor:
    start = int(sys.argv[2])
    for number in range(20):
        extractor.rules.add(f"site{start}", keep=["main"])
    print(paths(run(extractor, map(classic, range(start, start + 8)))))
"""
HALFWAY = """
import sys
from pagecut import Rules
rules = Rules(sys.argv[1])
rules._run("PRAGMA cache_size = 1")  # so that the change reaches the file before it is whole
with rules._transaction():
    rules._run("DELETE FROM rules")
    rules._run("INSERT INTO samples (site, sample) VALUES ('a', randomblob(3000000))")
    print(flush=True)
    sys.stdin.read()
"""


def start(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=Path(__file__).parents[1], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )


def test_two_processes_share_a_new_file(tmp_path):
    path = tmp_path / "rules.sqlite"
    for process in [start(LEARNER, path, first) for first in (0, 100)]:
        assert process.communicate()[0].strip().endswith(b"rrrr")
    with Rules(path) as rules:
        assert [len(rules.templates(site)) for site in ("site0", "site100", "local")] == [20, 20, 1]


def test_a_process_killed_in_a_change_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "rules.sqlite"
    with Rules(path) as rules:
        rules.add("a.test", keep=["main"])
    with start(HALFWAY, path) as process:
        process.stdout.readline()
        process.kill()
    assert path.stat().st_size > 10**6
    with Rules(path) as rules:
        assert (len(rules.templates()), rules.samples("a")) == (1, {})
        assert rules._run("PRAGMA integrity_check") == [("ok",)]


def test_files_of_other_kinds_are_refused_and_left_alone(tmp_path):
    text, other, newer = (tmp_path / name for name in "abc")
    text.write_text("my notes, which are not a database at all")
    Rules(newer).close()
    for path, statement in ((other, "CREATE TABLE mine (a)"), (newer, "PRAGMA user_version = 2")):
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(statement)
    for path, message in (
        (text, "not a database"),
        (other, "not one of pagecut's"),
        (newer, "newer pagecut"),
    ):
        before = path.read_bytes()
        with pytest.raises(PagecutError, match=message):
            Rules(path)
        assert path.read_bytes() == before


@pytest.mark.parametrize("selector", ["", "div[", "a >", ":is(a", "//div", "a,"])
def test_a_broken_selector_is_refused(tmp_path, selector):
    with Rules(tmp_path / "rules.sqlite") as rules, pytest.raises(PagecutError, match="not a CSS selector"):
        rules.add("a.test", keep=[selector])


def test_a_file_of_version_1_keeps_its_rules_and_samples(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "stored/v1/rules.sqlite", tmp_path)
    with Rules(path) as rules:
        found = [(one.id, one.site, one.by_hand, one.pinned, one.rule.keep) for one in rules.templates()]
    assert found == [(2, "hand.test", True, False, [".post"]), (1, "learned.test", False, True, ["#content"])]
    # The third site has two samples, so one more page gives it a rule.
    for site, expected in (("hand.test", "rr"), ("learned.test", "rr"), ("begun.test", "nr")):
        with Unrendered(path, site=site) as extractor:
            results = run(extractor, map(classic, (8, 9)))
        assert (paths(results), results[1].text.split()) == (expected, words_of(9))


def test_of_version_1_only_a_hand_written_rule_still_omits_paragraphs(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "stored/v1/rules.sqlite", tmp_path)
    plea = "Please give what you can to keep this site going."
    for site, stays in (("learned.test", True), ("hand.test", False)):
        with Unrendered(path, site=site) as extractor:
            (result,) = run(extractor, [classic(9, f"{body(9)}<p>{plea}</p>")])
        assert (result.path, plea in result.text) == ("rule", stays)
