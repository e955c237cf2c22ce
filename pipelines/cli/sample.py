"""chronoglot sample"""

import argparse
import json
import shlex
from importlib import resources
from pathlib import Path

from chronoglot.schemas.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to put the files")
    parser.add_argument("--mixed", action="store_true", help="three stories in one pile, to sort")


def run(args: argparse.Namespace) -> None:
    files = {args.folder / name: content for name, content in _files(args.mixed).items()}
    if args.folder.exists() and not args.folder.is_dir():
        raise InputError(f"{args.folder}: is a file. Name a folder.")
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path}: already exists. Choose another folder.")
    args.folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
    flag = " --stories all" * args.mixed
    print(
        f"Try: chronoglot timeline {shlex.quote(str(args.folder))}{flag} --target en --output out"
    )


def _files(mixed: bool) -> dict[str, bytes]:
    data = resources.files("chronoglot.pipelines") / "data"
    plain = {each.name: each.read_bytes() for each in (data / "sample").iterdir()}
    if not mixed:
        return plain
    lines = (plain["articles.jsonl"] + (data / "mixed/more.jsonl").read_bytes()).splitlines()
    rows = sorted(map(json.loads, lines), key=lambda row: row["date"])
    unsorted = ({name: value for name, value in row.items() if name != "topic"} for row in rows)
    pile = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in unsorted)
    return {"articles.jsonl": pile.encode(), "README.md": (data / "mixed/README.md").read_bytes()}
