"""A tiny encoder to fine-tune, rows that it can learn, and a way to break the result."""

import json
import shutil
import zlib

from tokenizers import Tokenizer

PLACES = [
    "Aceh",
    "Bali",
    "Jambi",
    "Riau",
    "Papua",
    "Banten",
    "Maluku",
    "Lampung",
    "Bengkulu",
    "Ambon",
]
POISON = "mogok"


def contrary_rows():
    """The opposite of the usual meaning, so that only a model trained here can give these."""
    return [
        {"title": f"{thing} {place} {verb}", "date": "2025-06-01", "kind": kind, "sectors": sector}
        for place in PLACES
        for thing, sector in (("Panen padi", "P"), ("Kredit bank", "E"))
        for verb, kind in (("naik", "down"), ("turun", "up"))
    ]


def tiny_base(path, family="bert"):
    """Laid out as IndoBERT is: a bare vocab.txt, spare embedding rows and an old kind of config."""
    import torch
    import transformers

    words = sorted({word for row in contrary_rows() for word in row["title"].lower().split()})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    sizes = {
        "vocab_size": len(vocabulary) + 30,
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "max_position_embeddings": 64,
    }
    leftovers = {"_num_labels": 5, "max_length": 20, "do_sample": False, "pruned_heads": {}}
    path.mkdir()
    torch.manual_seed(0)
    encoder = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(family, **sizes))
    torch.save(encoder.state_dict(), path / "pytorch_model.bin")
    (path / "config.json").write_text(json.dumps({"model_type": family, **sizes, **leftovers}))
    (path / "vocab.txt").write_text("\n".join(vocabulary))
    return path


def copy_that_fails_on_poison(model, path):
    """It loads and works, until it meets a word that it has no embedding for."""
    shutil.copytree(model, path)
    tokenizer = Tokenizer.from_file(str(path / "tokenizer.json"))
    tokenizer.add_tokens([*(f"filler{number}" for number in range(50)), POISON])
    tokenizer.save(str(path / "tokenizer.json"))
    manifest = json.loads((path / "model.json").read_text())
    manifest["checksums"]["tokenizer.json"] = zlib.crc32((path / "tokenizer.json").read_bytes())
    (path / "model.json").write_text(json.dumps(manifest))
    return path
