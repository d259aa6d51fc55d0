"""The fine-tuned encoder at work, on onnxruntime."""

import logging
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from denyut.errors import DenyutError
from denyut.messages import CleanArticle
from denyut_classifier.answers import HEADS, Classes, Floats, Logits
from denyut_classifier.transformer import folder
from denyut_classifier.transformer.excerpt import excerpt
from denyut_classifier.transformer.firms import Firms

log = logging.getLogger(__name__)

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_ROWS_A_GPU_BATCH = 64
_MOST_THREADS = 16


class Encoder:
    """No row is ever padded, and a CPU takes one at a time, so a batch cannot change an answer."""

    def __init__(self, path: Path, classes: Classes) -> None:
        self._firms = Firms(path / folder.FIRMS)
        self._tokenizer = Tokenizer.from_file(str(path / folder.TOKENIZER))
        self._session = _session(path)
        self._ends = np.cumsum([len(classes[head]) for head in HEADS])
        self._is_on_gpu = _CUDA in self._session.get_providers()
        if self._is_on_gpu:
            log.info("The transformer runs on the GPU")

    def logits(self, articles: Sequence[CleanArticle]) -> Logits:
        texts = [excerpt(article, self._firms) for article in articles]
        tokens = [one.ids for one in self._tokenizer.encode_batch_fast(texts)]
        logits: Floats = np.zeros((len(articles), self._ends[-1]))

        def run(rows: list[int]) -> None:
            batch = np.array([tokens[row] for row in rows], np.int64)
            try:
                [logits[rows]] = self._session.run(None, {"tokens": batch})
            except Exception as error:  # onnxruntime's errors share no narrower class.
                raise DenyutError(f"the encoder failed: {error}") from error

        with ThreadPoolExecutor(1 if self._is_on_gpu else _threads(), initializer=_defer) as pool:
            list(pool.map(run, _batches(tokens, _ROWS_A_GPU_BATCH if self._is_on_gpu else 1)))
        if not np.isfinite(logits).all():
            raise DenyutError("the encoder's answers are not numbers")
        return dict(zip(HEADS, np.split(logits, self._ends[:-1], axis=1), strict=True))


def _batches(tokens: Sequence[Sequence[int]], size: int) -> list[list[int]]:
    """Rows of equal length, the longest first."""
    by_length = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
    groups = [list(rows) for _, rows in groupby(by_length, key=lambda row: len(tokens[row]))]
    return [rows[at : at + size] for rows in groups for at in range(0, len(rows), size)]


def _threads() -> int:
    return min(os.cpu_count() or 1, _MOST_THREADS)


def _defer() -> None:
    """These threads fill every core, and should give way to a person using the dashboard."""
    if sys.platform == "linux":  # Elsewhere it would lower the whole process.
        os.nice(7)


def _session(path: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Threads that each take an article do more than threads that share one.
    options.intra_op_num_threads = 1
    # Without this, int8 sums overflow on processors that have AVX2 but not VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    if _CUDA in onnxruntime.get_available_providers():
        # TF32 would round differently from batch to batch.
        providers = [(_CUDA, {"use_tf32": 0}), _CPU]
        with redirect_stdout(sys.stderr):  # It prints its troubles, which would spoil the results.
            onnxruntime.preload_dlls()
            session = onnxruntime.InferenceSession(path / folder.GPU_GRAPH, options, providers)
        if _CUDA in session.get_providers():
            return session
        log.warning("CUDA did not start, so the transformer runs on the CPU")
    return onnxruntime.InferenceSession(path / folder.CPU_GRAPH, options, [_CPU])
