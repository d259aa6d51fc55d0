"""From labelled examples to a model's folder: the encoder, the SVM beside it, and their blend."""

import hashlib
import shutil
import zlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from denyut_classifier.answers import HEADS, MANY_LABELS, Classes, classes_of, truth_of
from denyut_classifier.labels import Example
from denyut_classifier.svm import training as svm_training
from denyut_classifier.transformer import folder
from denyut_classifier.transformer.encoder import Encoder
from denyut_classifier.transformer.excerpt import MAX_TOKENS, excerpt
from denyut_classifier.transformer.firms import SHIPPED_FIRMS, Firms
from denyut_classifier.transformer.recipe import Recipe
from denyut_classifier.transformer.training.blending import fit_blend
from denyut_classifier.transformer.training.cue_weights import fit_cues
from denyut_classifier.transformer.training.export import export
from denyut_classifier.transformer.training.fitting import Checkpoint, fit
from denyut_classifier.transformer.training.network import load_base
from denyut_classifier.transformer.training.targets import Targets

Progress = Callable[[str], AbstractContextManager[Callable[..., None]]]
"""Given what is being done, a function to tell how far it has come."""


def fine_tune(
    examples: Sequence[Example],
    validation: Sequence[Example],
    recipe: Recipe,
    workshop: Path,
    now: datetime,
    progress: Progress,
) -> folder.Manifest:
    """Leaves the model's files in `workshop`, where it also keeps its checkpoint."""
    classes = classes_of([example.labels for example in examples])
    _train_encoder(examples, classes, recipe, workshop, progress)
    with progress("Training the SVM") as update:
        svm = svm_training.train(examples, now, update)
    svm.save(workshop / folder.SVM)
    (workshop / folder.CUES).write_text(fit_cues(examples).model_dump_json(), encoding="utf-8")

    # From the exported encoder, so that the blend is fitted to what will be served.
    articles = [example.article for example in validation]
    first = Encoder(workshop, classes).logits(articles)
    second, _ = svm.logits(articles, lambda kinds: np.ones(len(kinds), np.bool_))
    labels = [example.labels for example in validation]
    blends = {
        head: fit_blend(
            first[head],
            second[head],
            truth_of(labels, head, classes[head]),
            many_labels=head in MANY_LABELS,
        )
        for head in HEADS
    }
    checksums = {part: folder.checksum(workshop / part) for part in folder.PARTS}
    digest = zlib.crc32(repr((checksums, blends)).encode()) % 16**6
    manifest = folder.Manifest(
        name=f"transformer-{now.astimezone(UTC):%Y%m%dT%H%M%S}-{digest:06x}",
        trained_at=now,
        base=Path(recipe.base).name if Path(recipe.base).is_dir() else recipe.base,
        epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        batch_size=recipe.batch_size,
        rows=len(examples),
        validation_rows=len(validation),
        blends=blends,
        checksums=checksums,
    )
    (workshop / folder.MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    return manifest


def _train_encoder(
    examples: Sequence[Example], classes: Classes, recipe: Recipe, path: Path, progress: Progress
) -> None:
    network, tokenizer = load_base(recipe, sum(map(len, classes.values())), MAX_TOKENS)
    firms = Firms(SHIPPED_FIRMS)
    texts = [excerpt(example.article, firms) for example in examples]
    tokens = [one.ids for one in tokenizer.encode_batch_fast(texts)]
    targets = Targets(examples, classes)
    network.heads.bias.data = targets.starting_logits()

    run = repr((recipe, tokens, [example[1:] for example in examples]))
    checkpoint = Checkpoint(path / "checkpoint.pt", hashlib.sha256(run.encode()).hexdigest())
    with progress(f"Fine-tuning on {len(examples):,} rows") as update:
        fit(network, tokens, targets.loss, recipe, update, checkpoint)
    with progress("Exporting"):
        export(network, path)
    tokenizer.save(str(path / folder.TOKENIZER), pretty=False)
    shutil.copyfile(SHIPPED_FIRMS, path / folder.FIRMS)
