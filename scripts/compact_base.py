"""Makes the shipped model's base: multilingual MiniLM, with only the pieces that Indonesian uses.

python -m scripts.compact_base NEWS_FOLDER OUTPUT_FOLDER
"""

import json
import sys
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import transformers
from tokenizers import Tokenizer

SOURCE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PIECES = 22_000


def used_pieces(tokenizer: Tokenizer, news: Path) -> Counter[int]:
    used: Counter[int] = Counter()
    for path in sorted(news.glob("*.parquet")):
        rows = pq.read_table(path, columns=["title", "text"], filters=[("reserved", "=", False)])
        texts = [f"{row['title']} {(row['text'] or '')[:600]}".lower() for row in rows.to_pylist()]
        for encoding in tokenizer.encode_batch_fast(texts, add_special_tokens=False):
            used.update(encoding.ids)
    return used


def main(news: Path, output: Path) -> None:
    whole = transformers.AutoTokenizer.from_pretrained(SOURCE).backend_tokenizer
    whole.no_padding()
    spec = json.loads(whole.to_str())
    pieces = spec["model"]["vocab"]
    # The special tokens keep their numbers, and single characters can spell any other word.
    kept = {0, 1, 2, 3} | {
        number for number, (piece, _) in enumerate(pieces) if len(piece) == 1 and piece.isascii()
    }
    kept |= {number for number, _ in used_pieces(whole, news).most_common(PIECES)}
    spec["model"]["vocab"] = [pieces[number] for number in sorted(kept)]
    spec["added_tokens"] = [token for token in spec["added_tokens"] if token["id"] in kept]

    # Dropout would take a quarter of a CPU's training time.
    encoder = transformers.AutoModel.from_pretrained(
        SOURCE, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    rows = encoder.get_input_embeddings().weight.data[sorted(kept)].clone()
    encoder.resize_token_embeddings(len(kept)).weight.data = rows
    encoder.save_pretrained(output)
    cut = Tokenizer.from_str(json.dumps(spec))
    transformers.PreTrainedTokenizerFast(tokenizer_object=cut).save_pretrained(output)  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
