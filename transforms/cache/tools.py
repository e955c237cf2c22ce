"""All that a writer may use, behind the cache."""

from chronoglot.model.writers.tools import Tools
from chronoglot.schemas.settings import Models
from chronoglot.transforms.cache.authors import load_author
from chronoglot.transforms.cache.translations import load_renderer


def load_tools(models: Models) -> Tools:
    renderer = load_renderer(models.translation, models.device, models.store)
    return (
        Tools(renderer, models, load_author(models)) if models.author else Tools(renderer, models)
    )
