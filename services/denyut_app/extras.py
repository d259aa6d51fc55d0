"""Naming the extra that a command needs, where it is not installed."""

from importlib.util import find_spec

from denyut.errors import DenyutError

_EXTRAS = {
    "kafka": ("Kafka and Redis need", ("aiokafka", "faust", "redis")),
    "train": ("fine-tuning needs", ("onnx", "onnxscript", "torch", "transformers")),
    "study": ("the study needs", ("matplotlib", "Sastrawi")),
}


def require_extra(name: str) -> None:
    who_needs, modules = _EXTRAS[name]
    if not all(map(find_spec, modules)):
        raise DenyutError(f'{who_needs} an extra: pip install ".[{name}]" in the checkout')
