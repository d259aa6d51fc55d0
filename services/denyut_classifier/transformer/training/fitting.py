"""The training loop: batches of like length, mixed precision, and checkpoints."""

import logging
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from denyut.errors import DenyutError
from denyut_classifier.transformer.recipe import Recipe
from denyut_classifier.transformer.training.network import Network

log = logging.getLogger(__name__)

Tokens = Sequence[Sequence[int]]
Loss = Callable[[Tensor, list[int]], Tensor]
"""From the logits of some rows, and those rows' numbers, the sum of their losses."""

_CHECKPOINT_EVERY_S = 120
_WARM_UP = 0.06
_HEAD_RATE = 10
_TOKENS_A_PASS = {"cpu": 1536, "cuda": 8192}


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    key: str
    """Tells one run's data and recipe from another's."""


@contextmanager
def _explaining_lack_of_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise DenyutError(
            "the GPU ran out of memory. Delete the folder that ends in .training, if there is one, "
            "and start again with a lower --batch-size or a smaller --base"
        ) from error


@_explaining_lack_of_memory()
def fit(
    network: Network,
    tokens: Tokens,
    loss: Loss,
    recipe: Recipe,
    progress: Callable[[int, int, str], None],
    checkpoint: Checkpoint | None = None,
) -> None:
    """Leaves `network` trained and on the CPU. A resumed run ends as an unbroken one would."""
    device = _device()
    torch.set_flush_denormal(True)  # A CPU is slow with such tiny numbers.
    network.to(device).train()
    optimizer = _optimizer(network, recipe)
    precision = _precision(device)
    log.info(
        "Training on the %s, in %s", "GPU" if device == "cuda" else "CPU", precision or "float32"
    )
    scaler = torch.amp.GradScaler(device, enabled=precision == torch.float16)
    steps = list(_steps(tokens, recipe, _TOKENS_A_PASS[device]))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda at: min((at + 1) / (_WARM_UP * len(steps)), 1 - at / len(steps))
    )
    parts = {"network": network, "optimizer": optimizer, "schedule": schedule, "scaler": scaler}
    if checkpoint and checkpoint.path.exists():
        saved = torch.load(checkpoint.path, map_location="cpu", weights_only=True)
        if saved["key"] != checkpoint.key:
            raise DenyutError(
                f"{checkpoint.path.parent} is from a run with other data or options. "
                "Repeat that command to resume it, or delete the folder to start again."
            )
        for name, part in parts.items():
            part.load_state_dict(saved[name])  # type: ignore[attr-defined]
        del saved
        log.info("Resuming at step %s of %s", f"{schedule.last_epoch:,}", f"{len(steps):,}")

    def save() -> None:
        if checkpoint:
            states = {name: part.state_dict() for name, part in parts.items()}  # type: ignore[attr-defined]
            partial = checkpoint.path.with_suffix(".partial")
            torch.save({"key": checkpoint.key, **states}, partial)
            partial.replace(checkpoint.path)

    saved_at, recent = float("-inf"), None
    for at in range(schedule.last_epoch, len(steps)):
        torch.manual_seed(recipe.seed + at)
        total = 0.0
        for rows in steps[at]:
            with torch.autocast(device, precision, enabled=precision is not None):
                logits = network(*_padded(tokens, rows, device))
            summed = loss(logits.float().cpu(), rows)
            scaler.scale(summed.to(device) / recipe.batch_size).backward()  # type: ignore[no-untyped-call]
            total += summed.item()
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad(set_to_none=True)
        schedule.step()
        mean = total / sum(map(len, steps[at]))
        recent = mean if recent is None else 0.98 * recent + 0.02 * mean
        progress(at + 1, len(steps), f"steps, loss {recent:.3f}")
        if time.monotonic() - saved_at > _CHECKPOINT_EVERY_S or at + 1 == len(steps):
            save()
            saved_at = time.monotonic()
    network.cpu().eval()


@torch.no_grad()
def predict(network: Network, tokens: Tokens) -> Tensor:
    """For use between the steps of `fit`."""
    device = _device()
    network.eval()
    logits = torch.empty(len(tokens), network.heads.out_features)
    by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
    for rows in _passes(tokens, by_length, len(tokens), _TOKENS_A_PASS[device]):
        logits[rows] = network(*_padded(tokens, rows, device)).cpu()
    network.train()
    return logits


def _device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def _precision(device: str) -> torch.dtype | None:
    if device == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if is_native else torch.float16
    # Four times as fast where the processor has it, and far slower where it is emulated.
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None


def _optimizer(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    groups = [
        {"params": network.encoder.parameters(), "lr": recipe.learning_rate},
        {"params": network.heads.parameters(), "lr": recipe.learning_rate * _HEAD_RATE},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def _steps(tokens: Tokens, recipe: Recipe, budget: int) -> Iterator[list[list[int]]]:
    """Each step's passes. Long articles fill a pass early, so several passes make one step."""
    chance = random.Random(recipe.seed)
    for _ in range(recipe.epochs):
        order = sorted(range(len(tokens)), key=lambda row: (len(tokens[row]), chance.random()))
        passes = list(_passes(tokens, order, recipe.batch_size, budget))
        chance.shuffle(passes)
        step: list[list[int]] = []
        for rows in passes:
            step.append(rows)
            if sum(map(len, step)) >= 0.75 * recipe.batch_size:
                yield step
                step = []
        if step:
            yield step


def _passes(tokens: Tokens, by_length: list[int], most: int, budget: int) -> Iterator[list[int]]:
    rows: list[int] = []
    for row in by_length:
        if len(rows) == most or (len(rows) + 1) * len(tokens[row]) > budget:
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


def _padded(tokens: Tokens, rows: list[int], device: str) -> tuple[Tensor, Tensor]:
    ids = [torch.tensor(tokens[row]) for row in rows]
    mask = pad_sequence([torch.ones_like(one) for one in ids], batch_first=True)
    return pad_sequence(ids, batch_first=True).to(device), mask.to(device)
