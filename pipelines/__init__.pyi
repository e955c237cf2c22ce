from .api import build_timelines as build_timelines
from .asking.asking import ask as ask
from .methods.build import BuildTimelines as BuildTimelines
from .runtime.models import choose_models as choose_models
