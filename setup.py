"""Installs the four top-level folders as chronoglot.*; the rest is in pyproject.toml."""

import platform

from setuptools import find_packages, setup

LAYERS = ("pipelines", "transforms", "model", "schemas")

if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
    raise SystemExit(
        "Chronoglot cannot be installed on an Intel Mac: torch has no current build for it."
    )

setup(
    package_dir={f"chronoglot.{layer}": layer for layer in LAYERS},
    packages=[
        f"chronoglot.{package}"
        for package in find_packages()
        if package.partition(".")[0] in LAYERS
    ],
    package_data={"": ["py.typed", "*.pyi", "data/*", "data/*/*"]},
)
