"""A model's folder. Nothing in it is a pickle or runs code."""

import zlib
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from denyut.errors import InputError
from denyut_classifier.answers import Floats

MANIFEST = "model.json"
CPU_GRAPH = "cpu.onnx"
GPU_GRAPH = "gpu.onnx"
WEIGHTS = "weights.bin"
TOKENIZER = "tokenizer.json"
FIRMS = "firms.csv"
SVM = "svm.npz"
CUES = "cues.json"
PARTS = (CPU_GRAPH, GPU_GRAPH, WEIGHTS, TOKENIZER, FIRMS, SVM, CUES)


class Blend(BaseModel):
    """How one head's two opinions are weighed."""

    encoder: FiniteFloat
    svm: FiniteFloat
    offsets: tuple[FiniteFloat, ...]

    def of(self, encoder_logits: Floats, svm_logits: Floats) -> Floats:
        return self.encoder * encoder_logits + self.svm * svm_logits + self.offsets


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    name: str
    trained_at: datetime
    base: str
    epochs: int
    learning_rate: float
    batch_size: int
    rows: int
    validation_rows: int
    blends: dict[str, Blend]
    checksums: dict[str, int]
    """Each part's CRC-32. A part that is damaged, or is another model's, might well still load."""


def read_manifest(path: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((path / MANIFEST).read_bytes())
    except ValidationError as error:
        is_newer = any(fault["loc"] == ("format",) for fault in error.errors())
        raise InputError(
            f"{path / MANIFEST} is {'from a newer Denyut' if is_newer else 'damaged'}"
        ) from error


def checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
