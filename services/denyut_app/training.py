"""What `denyut train` does with files, the archive and the place for the model."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from denyut.clock import Clock
from denyut.errors import DenyutError, InputError
from denyut_app.examples import (
    archived_corrections,
    hold_out,
    judge_archive,
    read_examples,
    taught_examples,
)
from denyut_app.extras import require_extra
from denyut_app.terminal import progress
from denyut_classifier.labels import Example, trainable
from denyut_classifier.stage import load_model
from denyut_classifier.transformer import folder
from denyut_classifier.transformer.recipe import Recipe

log = logging.getLogger(__name__)

# A few corrections would be lost among the teacher's many rows.
_CORRECTION_REPEATS = 3
_MARK = "made-by-denyut"


def train_svm(files: Sequence[Path], output: Path) -> None:
    from denyut_classifier.svm import training

    if output.is_dir():
        raise InputError(f"{output} is a folder; name a file, such as {output / 'svm.npz'}")
    if output.exists() and output.suffix != ".npz":
        raise InputError(f"{output} exists and is not a model; name a file that ends in .npz")
    output.parent.mkdir(parents=True, exist_ok=True)
    examples = trainable(read_examples(files))
    with progress(f"Training on {len(examples):,} rows") as update:
        model = training.train(examples, Clock().now(), update)
    model.save(output)
    log.info("Wrote %s. Use it with --model %s", model.name, output)


def train_transformer(
    files: Sequence[Path],
    validation_files: Sequence[Path],
    archive: Path | None,
    recipe: Recipe,
    output: Path,
) -> None:
    """Works in a folder beside `output`, so that a model in use stays whole until the end."""
    require_extra("train")
    is_free = not output.exists() or (output.is_dir() and not any(output.iterdir()))
    if not (is_free or (output / folder.MANIFEST).exists()):
        raise InputError(f"{output} exists and is not a model; name a new folder")
    labelled, validation = read_examples(files), read_examples(validation_files)
    workshop = output.resolve().with_name(f"{output.resolve().name}.training")
    if any(workshop.glob("*")) and not (workshop / _MARK).exists():
        raise InputError(f"{workshop} is needed for checkpoints, but holds other files")
    workshop.mkdir(parents=True, exist_ok=True)
    (workshop / _MARK).touch()
    try:
        with FileLock(workshop / "lock", timeout=0):
            examples, validation = _rows(labelled, validation, archive, workshop)
            from denyut_classifier.transformer.training.fine_tuning import fine_tune

            manifest = fine_tune(examples, validation, recipe, workshop, Clock().now(), progress)
            output.mkdir(exist_ok=True)
            for part in (*folder.PARTS, folder.MANIFEST):
                shutil.move(workshop / part, output / part)
    except Timeout:
        raise DenyutError(f"another `denyut train` is writing {output}") from None
    except DenyutError:
        if not any(workshop.glob("*.pt")):
            shutil.rmtree(workshop)  # There is nothing to resume.
        raise
    shutil.rmtree(workshop)
    log.info("Wrote %s. Use it with --model %s", manifest.name, output.resolve())


def _rows(
    labelled: list[Example], validation: list[Example], archive: Path | None, workshop: Path
) -> tuple[list[Example], list[Example]]:
    if archive:
        # Kept, so that a resumed run has the same rows though the archive has changed.
        snapshot = workshop / "archive.jsonl"
        if not snapshot.exists():
            judge_archive(archive, load_model("transformer"), snapshot)
        labelled = [*labelled, *archived_corrections(snapshot)]
        examples = list(taught_examples(snapshot, [*labelled, *validation]))
        corrections = labelled * _CORRECTION_REPEATS
    else:
        examples, corrections = trainable(labelled), []
    if not validation:
        examples, validation = hold_out(examples)
    return (trainable([*examples, *corrections]) if archive else examples), validation
