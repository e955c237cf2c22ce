"""The package as users get it, apart from its checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.dam_story import DAM_BROKE

ROOT = Path(__file__).parents[2]
LAYERS = ("pipelines", "transforms", "model", "schemas")
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in paths if path.is_file()}


def installed_command(target, *argv):
    # -S skips .pth files, so that an editable install cannot fill in what the package lacks.
    libraries = [entry for entry in sys.path if entry.endswith("-packages")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(target), *libraries])}
    script = target / "bin/chronoglot"
    return run(sys.executable, "-S", script, *argv, cwd=target.parent, env=environment)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, folder / layer, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add all"]):
        run("git", *identity, *command, cwd=folder)
    return folder


def install(source, requirement, target):
    run(*PIP, "install", "--no-deps", "--no-compile", "--target", target, requirement)
    for layer in LAYERS:
        assert files(target / "chronoglot" / layer) == files(source / layer)
    assert {path.name.partition("-")[0] for path in target.iterdir()} == {"bin", "chronoglot"}


def test_a_wheel_builds_a_timeline(source, tmp_path):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    install(source, *tmp_path.glob("*.whl"), tmp_path / "site")
    (tmp_path / "2031-05-05.txt").write_text(DAM_BROKE)
    call = ["timeline", "2031-05-05.txt", "--target", "en", "--output", "out"]
    assert DAM_BROKE in installed_command(tmp_path / "site", *call)
    assert DAM_BROKE in (tmp_path / "out/all/en/timeline.html").read_text("utf-8")


def test_a_git_url_brings_the_sample_and_builds_its_timeline(source, tmp_path):
    install(source, f"git+{source.as_uri()}", tmp_path / "site")
    installed_command(tmp_path / "site", "sample", "story")
    call = ["timeline", "story", "--target=en", "--translator=apertium", "--output=out"]
    assert "Calvessa" in installed_command(tmp_path / "site", *call)
    assert json.loads((tmp_path / "out/run.json").read_bytes())["counts"]["read"] == 40
