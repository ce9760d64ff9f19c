"""Write the pipeline that training starts from.

    python -m training.parser.warm_start OUTPUT_DIRECTORY [DEPTH]

It has the weights of `en_core_web_sm`, a larger hash table for words, no whitespace features, and DEPTH
encoder layers. Its initial output equals the stock model's, so it need not relearn general English.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab

from benchmarks.stock_model import load_stock_model
from facetry.settings import Settings

ROW_COUNT_BY_FEATURE = {"NORM": 15_000, "PREFIX": 1_000, "SUFFIX": 2_500, "SHAPE": 2_500}


def copy_weights(source: Any, target: Any) -> None:
    """Copy the weights of the stock `tok2vec` model `source` into the larger model `target`."""
    source_tables, target_tables = (_find_layers(model, "hashembed") for model in (source, target))
    for source_table, target_table in zip(source_tables, target_tables, strict=False):
        # A row is a hash modulo the row count, so a repeated table gives each word its old vector.
        repeat_count = target_table.get_dim("nV") // source_table.get_dim("nV")
        target_table.set_param("E", np.tile(source_table.get_param("E"), (repeat_count, 1)))
    for name, parameter_names in (("maxout", "Wb"), ("layernorm", "Gb")):
        source_layers, target_layers = _find_layers(source, name), _find_layers(target, name)
        for source_layer, target_layer in zip(source_layers, target_layers, strict=False):
            for parameter_name in parameter_names:
                target_layer.set_param(parameter_name, source_layer.get_param(parameter_name).copy())
    for added_layer in target_layers[len(source_layers) :]:
        added_layer.set_param("G", np.zeros_like(added_layer.get_param("G")))  # a residual of zero

    # The whitespace features come last. They are constant between words, and move into the bias.
    feature_extractor, _, embeddings, *_ = source.layers[0].layers
    (features,) = feature_extractor.predict([Doc(Vocab(), ["word"], [True])])
    embedding = embeddings.layers[0].predict(features)[0]
    mixing_layer = _find_layers(target, "maxout")[0]
    weights, input_width = mixing_layer.get_param("W"), mixing_layer.get_dim("nI")
    bias = mixing_layer.get_param("b") + weights[..., input_width:] @ embedding[input_width:]
    mixing_layer.set_param("b", bias)
    mixing_layer.set_param("W", np.ascontiguousarray(weights[..., :input_width]))


def _find_layers(model: Any, name: str) -> list[Any]:
    """Return the layers of `model` that are called `name`, from input to output."""
    return [layer for layer in model.walk(order="dfs_pre") if layer.name == name]


def main(output_directory: Path, depth: int = 4) -> None:
    """Write the initial pipeline, with `depth` encoder layers, to `output_directory`."""
    stock_nlp = load_stock_model(Settings.from_environment().cache)
    config = stock_nlp.config.interpolate()["components"]["tok2vec"]["model"]
    config["embed"] |= {"attrs": list(ROW_COUNT_BY_FEATURE), "rows": list(ROW_COUNT_BY_FEATURE.values())}
    config["encode"]["depth"] = depth
    nlp = spacy.blank("en")
    tok2vec: Any = nlp.add_pipe("tok2vec", config={"model": config})
    nlp.initialize()
    copy_weights(stock_nlp.get_pipe("tok2vec").model, tok2vec.model)
    for name in ("tagger", "parser"):
        nlp.add_pipe(name, source=stock_nlp)
    nlp.to_disk(output_directory)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
