"""The jobs, and the command line. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING

from chronoglot.schemas.lazy import lazy_names

__all__ = [
    "BuildTimelines",
    "build_timelines",
    "choose_models",
]

if TYPE_CHECKING:
    from chronoglot.pipelines.api import build_timelines
    from chronoglot.pipelines.methods.build import BuildTimelines
    from chronoglot.pipelines.runtime.models import choose_models
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "BuildTimelines": "methods.build",
            "build_timelines": "api",
            "choose_models": "runtime.models",
        },
    )
