"""Fills the model cache, so that a worker which starts with it downloads and converts nothing."""

import argparse

from chronoglot.model.embedding import prepare_embedder
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.translation import prepare_translation
from chronoglot.pipelines.cli.job_flags import comma_list
from chronoglot.pipelines.runtime.models import choose_models


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--languages", type=comma_list, required=True, help="of the articles")
    parser.add_argument("--targets", type=comma_list, required=True)
    parser.add_argument("--translator", default="auto")
    parser.add_argument(
        "--summarizer", choices=("", "cgs"), default="", help="bake its backbone too"
    )
    args = parser.parse_args()

    models = choose_models(
        args.languages,
        args.targets,
        translator=args.translator,
        device="cpu",
        summarizer=args.summarizer,
    )
    if missing := models.translation.missing:
        raise SystemExit("\n".join(each.advice for each in missing))
    assert models.embedder is not None
    prepare_embedder(models.embedder)
    prepare_translation(models.translation)
    # A GPU runs the original weights, not the converted ones.
    hops = (hop for route in models.translation.routes for hop in route.hops)
    used = {models.embedder, *(hop.model for hop in hops if hop.engine != "apertium")}
    if models.checkpoint and models.checkpoint.manifest.backbone:
        used.add(models.checkpoint.manifest.backbone)
    for model in used:
        print(f"{model.name}@{model.revision}: {model_folder(model)}")


if __name__ == "__main__":
    main()
