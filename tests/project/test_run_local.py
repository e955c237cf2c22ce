"""The real script, pip and uv, installing a project of one file that needs torch."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from support.package_index import package_index, wheel
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
TOOLS = ("bash", "cat", "cksum", "dirname", "grep", "uname")
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import shutil
def build_editable(folder, *_, **__):
    shutil.copy({name!r}, folder)
    return {name!r}
build_wheel = build_editable
"""
COMMAND = """#!python
from importlib.metadata import distributions
found = {each.name: each for each in distributions()}
print(found["torch"].version, "cuda" in found, found["chronoglot"].read_text("INSTALLER").strip())
"""


def program(path, line):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


@pytest.fixture
def machine(tmp_path):
    """A checkout, and a `bin` with all that the machine has. Its Python has no torch."""
    (tmp_path / "bin").mkdir()
    for tool in TOOLS:
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    venv.create(tmp_path / "python", symlinks=True)
    program(tmp_path / "bin/python3", f'exec {tmp_path}/python/bin/python "$@"')
    (project := tmp_path / "project").mkdir()
    script = {"chronoglot-1.data/scripts/chronoglot": COMMAND}
    name, content = wheel("chronoglot", "1", ["torch>=2.6"], script)
    (project / name).write_bytes(content)
    (project / "backend.py").write_text(BACKEND.format(name=name))
    (project / "pyproject.toml").write_text(PYPROJECT)
    (project / "setup.py").touch()
    shutil.copy(ROOT / "run_local.sh", project)
    return tmp_path


def run_local(machine, reachable=True, call="--help"):
    uv = {"uv-1.data/scripts/uv": f'#!/bin/sh\nexec {find_uv_bin()} "$@"\n'}
    usual = [wheel("torch", "2.9.0", ["cuda"]), wheel("cuda", "1"), wheel("uv", "1", files=uv)]
    with package_index(machine, usual, [wheel("torch", "2.9.0+cpu")] * reachable) as variables:
        return subprocess.run(
            [machine / "project/run_local.sh", *call.split()],
            env={"PATH": str(machine / "bin"), "HOME": str(machine), **variables},
            capture_output=True,
            text=True,
        )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has two builds of torch")
@pytest.mark.parametrize(
    ("has", "reachable", "installed"),
    [
        ((), True, "2.9.0+cpu False pip"),
        (("uv",), True, "2.9.0+cpu False uv"),
        (("uv",), False, "2.9.0 True uv"),
        (("uv", "gpu"), True, "2.9.0 True uv"),
    ],
)
def test_a_machine_with_no_gpu_gets_the_cpu_build_if_it_can(machine, has, reachable, installed):
    if "uv" in has:
        (machine / "bin/uv").symlink_to(find_uv_bin())
    if "gpu" in has:
        program(machine / "bin/nvidia-smi", "echo GPU 0")
    done = run_local(machine, reachable)
    assert done.stdout.strip() == installed, done.stderr
    assert ("cannot be reached" in done.stderr) == (not reachable)


def test_fast_becomes_a_flag_and_other_words_go_to_pytest(machine):
    (machine / "bin/uv").symlink_to(find_uv_bin())
    (machine / "project/pytest.py").write_text("import sys; print(*sys.argv[1:])")
    usual = run_local(machine, call="test").stdout.strip()
    assert "--numprocesses" in usual
    assert "fast" not in usual
    assert run_local(machine, call="test fast -x").stdout.strip() == f"{usual} --fast -x"
    assert run_local(machine, call="test -k fast").stdout.strip() == f"{usual} -k fast"


def test_an_intel_mac_is_told_before_anything_is_downloaded(machine):
    program(machine / "bin/uname", "echo Darwin")
    program(machine / "bin/python3", "echo x86_64")
    done = run_local(machine)
    assert (done.returncode, "Intel Mac" in done.stderr) == (2, True)
    assert not (machine / "project/.venv").exists()
