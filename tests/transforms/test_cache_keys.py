"""A stored result is keyed by all the code of its own stage, and by no other."""

import ast
import importlib.metadata
import shutil
import sys
from pathlib import Path

import pytest
from support.dam_story import local_pipeline
from support.faults import SAMPLE

from chronoglot.model.runtime import revisions
from chronoglot.schemas import TimelineRequest
from chronoglot.schemas.models import ModelRef
from chronoglot.schemas.settings import Models
from chronoglot.transforms import CleanArticles, FindEvents, FindStories, ReadArticles, TagDates
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.cache.embeddings import load_embed
from chronoglot.transforms.cache.generation import load_models
from chronoglot.transforms.timeline.excerpts import ExcerptDocuments

ROOT = Path(__file__).parents[2]
LAYERS = ["pipelines", "transforms", "model", "schemas"]
MODULES = {
    ".".join(["chronoglot", *path.relative_to(ROOT).with_suffix("").parts]).removesuffix(
        ".__init__"
    ): path
    for layer in LAYERS
    for path in (ROOT / layer).rglob("*.py")
}


def forget():
    for each in (revisions.revision, revisions._imports, revisions._version):
        each.cache_clear()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, folder / layer, ignore=shutil.ignore_patterns("__pycache__"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(revisions, "_folder_of", lambda layer: folder / layer)
        yield folder
    forget()


def tables():
    """The folder of the store that each stage would use."""
    forget()
    found, of = {}, Cache.of.__func__

    def noted(cls, store, stage, *rest):
        cache = of(cls, store, stage, *rest)
        found[stage] = cache.table if store else found.get(stage)
        return cache

    model = ModelRef("name", "revision")
    models = Models(embedder=model, author=model, store="store")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Cache, "of", classmethod(noted))
        documents = (
            local_pipeline()
            | ReadArticles(SAMPLE, store="store")
            | CleanArticles(store="store")
            | TagDates(store="store")
        )
        _ = documents | ExcerptDocuments([], "store")
        _ = documents | FindStories(models) | FindEvents([TimelineRequest(target="en")], models)
        load_embed(models), load_models(models)
    return found


@pytest.fixture(scope="module")
def unchanged(source):
    return tables()


@pytest.mark.parametrize(
    ("file", "stages"),
    [
        ("model/cgs/network.py", ""),
        ("model/events/day_selection.py", ""),
        ("model/judge/pieces.py", "excerpt read split"),
        ("transforms/exports/word.py", ""),
        ("transforms/readers/tables/csv_rows.py", "read"),
        ("model/stories/sketches.py", "sketch"),
        ("model/events/excerpts.py", "excerpt"),
        ("model/runtime/conversion.py", "embed translate"),
        ("model/faithfulness/deberta_conversion.py", "check translate"),
        ("model/translation/apertium_stream.py", "translate"),
        ("model/text/documents.py", "split"),
    ],
)
def test_a_change_renews_the_stages_that_run_it(source, unchanged, file, stages):
    before = (source / file).read_text("utf-8")
    (source / file).write_text(f"{before}\n# Changed.\n", "utf-8")
    now = tables()
    (source / file).write_text(before, "utf-8")
    assert sorted(stage for stage in now if now[stage] != unchanged[stage]) == stages.split()


def test_a_language_file_renews_the_tags_but_not_the_vectors(source, unchanged):
    before = (file := source / "model/languages/data/en.toml").read_bytes()
    file.write_bytes(b"")
    now = tables()
    file.write_bytes(before)
    assert (now["tag"] == unchanged["tag"], now["embed"] == unchanged["embed"]) == (False, True)


def test_a_new_release_of_a_library_renews_its_stages(source, unchanged, monkeypatch):
    def version(name):
        return "next" if name == "sentencex" else importlib.metadata.version(name)

    monkeypatch.setattr(revisions, "version", version)
    now = tables()
    assert (now["split"] == unchanged["split"], now["embed"] == unchanged["embed"]) == (False, True)


def imports_as_python_reads_them(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{each.name}" for each in node.names)
            yield from (name if name in MODULES else node.module for name in inner)


def test_the_keys_follow_the_whole_import_graph():
    libraries = set()
    for module, path in MODULES.items():
        names = imports_as_python_reads_them(path)
        wanted = {name if name in MODULES else name.partition(".")[0] for name in names}
        assert wanted <= set(revisions._imports(module)), module
        libraries |= wanted - MODULES.keys() - sys.stdlib_module_names
    installed = libraries & importlib.metadata.packages_distributions().keys()
    assert len(installed) > 25
    assert [each for each in installed if revisions._version(each) == "not installed"] == []
