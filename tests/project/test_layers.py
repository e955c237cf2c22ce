import ast
import graphlib
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from chronoglot.model.runtime.revisions import imported_by

ROOT = Path(__file__).parents[2]
LAYERS = ["pipelines", "transforms", "model", "schemas"]
BARRED = {
    "pipelines": set(),
    "transforms": {"argparse"},
    "model": {"argparse", "apache_beam"},
    "schemas": {"argparse", "apache_beam", "torch", "transformers", "ctranslate2"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{each.name}" for each in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_only_go_down(layer):
    above = {f"chronoglot.{each}" for each in LAYERS[: LAYERS.index(layer)]}
    barred = tuple(f"{name}." for name in {*above, *BARRED[layer], *LAYERS, "support"})
    found = [(path, name) for path in (ROOT / layer).rglob("*.py") for name in imports(path)]
    assert found
    assert [(path, name) for path, name in found if f"{name}.".startswith(barred)] == []


def test_one_module_reaches_the_file_systems():
    found = {
        (module_of(path), name.partition(".")[0])
        for layer in LAYERS
        for path in (ROOT / layer).rglob("*.py")
        for name in imports(path)
        if name.startswith(("fsspec", "gcsfs", "apache_beam.io.")) and not name.endswith(".gcsio")
    }
    assert found == {("chronoglot.schemas.files", "fsspec")}


@pytest.mark.parametrize("folder", ["readers", "exports"])
def test_readers_and_exports_need_no_beam(folder):
    modules = [module_of(path) for path in (ROOT / "transforms" / folder).rglob("*.py")]
    libraries = imported_by(*modules)
    assert ("pyarrow" in libraries, "apache_beam" in libraries) == (True, False)


def module_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(["chronoglot", *parts]).removesuffix(".__init__")


def package_of(module):
    """A layer's subfolder, or the module itself if it lies directly in the layer."""
    return ".".join(module.split(".")[:3])


@pytest.mark.parametrize("unit", [str, package_of])
def test_imports_form_no_circle(unit):
    paths = {module_of(path): path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    graph = defaultdict(set)
    for module, path in paths.items():
        for name in imports(path):
            if (imported := name if name in paths else name.rpartition(".")[0]) in paths:
                graph[unit(module)] |= {unit(imported)} - {unit(module)}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) > 30


def test_one_released_method_names_a_layer_above_its_own():
    found = [
        module_of(path)
        for number, layer in enumerate(LAYERS)
        for path in (ROOT / layer).rglob("*.py")
        if any(f'"chronoglot.{above}' in path.read_text("utf-8") for above in LAYERS[:number])
    ]
    assert found == ["chronoglot.schemas.timelines"]


HELP = """
import contextlib, sys
import chronoglot.pipelines, chronoglot.schemas, chronoglot.transforms
from chronoglot.pipelines.cli import COMMANDS, main

for call in (["--version"], ["--help"], *([name, "--help"] for name in COMMANDS)):
    with contextlib.suppress(SystemExit):
        main(call)
sys.exit(sorted({"apache_beam", "torch", "transformers"} & set(sys.modules)) or 0)
"""


def test_help_needs_neither_beam_nor_torch(tmp_path):
    from chronoglot.pipelines.cli import COMMANDS

    done = subprocess.run(
        [sys.executable, "-c", HELP], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert [name for name in COMMANDS if f"usage: chronoglot {name} " not in done.stdout] == []
