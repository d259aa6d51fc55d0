"""The settings of a training run, and the presets."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Recipe:
    base: str
    """A name on Hugging Face, or a folder."""
    epochs: int = 3
    learning_rate: float = 5e-5
    batch_size: int = 32
    seed: int = 0


DEFAULT_PRESET = "indobert"
PRESETS = {
    "indobert": Recipe("indobenchmark/indobert-base-p1", learning_rate=3e-5),
    "indobert-large": Recipe("indobenchmark/indobert-large-p1", learning_rate=1e-5),
    "mbert": Recipe("google-bert/bert-base-multilingual-cased", learning_rate=3e-5),
}


def recipe_for(base: str, **chosen: float | None) -> Recipe:
    """`base` is a preset, a name on Hugging Face or a folder. Options that are None stay as is."""
    by_name = PRESETS | {recipe.base: recipe for recipe in PRESETS.values()}
    options = {name: value for name, value in chosen.items() if value is not None}
    return replace(by_name.get(base, Recipe(base)), **options)  # type: ignore[arg-type]
