"""chronoglot sample"""

import argparse
import shlex
from importlib import resources
from pathlib import Path

from chronoglot.schemas.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to put the files")


def run(args: argparse.Namespace) -> None:
    sample = resources.files("chronoglot.pipelines") / "data/sample"
    files = {args.folder / each.name: each.read_bytes() for each in sample.iterdir()}
    if args.folder.exists() and not args.folder.is_dir():
        raise InputError(f"{args.folder}: is a file. Name a folder.")
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path}: already exists. Choose another folder.")
    args.folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
    print(f"Try: chronoglot timeline {shlex.quote(str(args.folder))} --target en --output out")
