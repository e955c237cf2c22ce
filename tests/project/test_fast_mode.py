"""`--fast`, on tests that nobody has listed as slow."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
NEW_TESTS = """
import pytest
from chronoglot.model.embedding import resolve_embedder
from chronoglot.model.translation import plan_translation

def test_plain(): pass
def test_model(): resolve_embedder()
def test_apertium(): assert plan_translation("apertium", [("es", "en")]).routes
def test_java(): import jpype
def test_chromium(): import playwright.sync_api
def test_fixture(embed): pass
@pytest.mark.slow
def test_marked(): pass
"""


def test_a_new_test_is_run_and_gets_no_model_or_program(tmp_path):
    (tmp_path / "test_new.py").write_text(NEW_TESTS)
    setup = ("-c", ROOT / "pyproject.toml", "-p", "conftest", "-p", "no:cacheprovider")
    command = [sys.executable, "-m", "pytest", *setup, "--fast", "-rfp", "test_new.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    outcomes = re.findall(r"^(PASSED|FAILED) \S*::test_(\w+)", said, re.MULTILINE)
    failed = [("FAILED", name) for name in ("model", "apertium", "java", "chromium")]
    assert outcomes == [*failed, ("PASSED", "plain")], said
    assert "2 deselected" in said
