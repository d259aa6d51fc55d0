"""The study's transformers: one task at a time, on the first 512 tokens, with its settings."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from denyut_classifier.study.protocol import Strings
from denyut_classifier.transformer.recipe import recipe_for
from denyut_classifier.transformer.training.fitting import fit, predict
from denyut_classifier.transformer.training.network import load_base


def fine_tuned(
    base: str, note: Callable[[str], None], texts: Strings, labels: Strings, others: Strings
) -> Iterator[tuple[str, Strings]]:
    """The setting that validation picks is the epoch to stop at."""
    recipe = recipe_for(base, epochs=10, learning_rate=5e-6, batch_size=4)
    classes, numbers = np.unique(labels, return_inverse=True)
    network, tokenizer = load_base(recipe, len(classes), max_tokens=512)
    known, unknown = (
        [one.ids for one in tokenizer.encode_batch_fast(part.tolist())] for part in (texts, others)
    )
    truth, guesses = torch.tensor(numbers), list[Strings]()

    def after_step(done: int, steps: int, loss: str) -> None:
        note(f"{done:,} of {steps:,} {loss}")
        if done * recipe.epochs // steps > len(guesses):
            guesses.append(classes[predict(network, unknown).argmax(dim=1).numpy()])

    def loss(logits: torch.Tensor, rows: list[int]) -> torch.Tensor:
        return cross_entropy(logits, truth[rows], reduction="sum")

    fit(network, known, loss, recipe, after_step)
    return ((f"epoch {epoch}", guess) for epoch, guess in enumerate(guesses, 1))
