"""`denyut classify` with the shipped transformer, beside multilingual BERT in plain PyTorch."""

import argparse
import json
import tempfile
import time
from pathlib import Path

import torch
import transformers

from benchmarks.inputs import real_rows
from tests.support.command import Denyut
from tests.support.news import write_jsonl

BERT = "google-bert/bert-base-multilingual-cased"
ARTICLES = 3000


def bert_seconds(rows):
    """The encoder alone, once loaded. One at a time is its fastest way on a CPU: no padding."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(BERT)
    model = transformers.AutoModel.from_pretrained(BERT, dtype=torch.float32).eval()

    def read(row):
        text = f"{row['title']} {row['text']}"
        model(**tokenizer(text, truncation=True, max_length=512, return_tensors="pt"))

    with torch.inference_mode():
        read(rows[0])
        began = time.perf_counter()
        for row in rows:
            read(row)
    return time.perf_counter() - began


def main(folder, pattern, every):
    rows = [row for row in real_rows(pattern) if row["text"]][:ARTICLES]
    file = write_jsonl(folder / "articles.jsonl", rows)
    began = time.perf_counter()
    printed = Denyut(folder)("classify", file, "--model", "transformer", "--format", "jsonl").stdout
    ours, sample = len(rows) / (time.perf_counter() - began), rows[::every]
    records = [json.loads(line) for line in printed.split("\n") if line]
    assert [one["model"].partition("-")[0] for one in records] == ["transformer"] * len(rows)
    off_topic = sum(one["kind"] == "off_topic" for one in records) / len(rows)
    theirs = len(sample) / bert_seconds(sample)
    print(f"news/{pattern}, {off_topic:.0%} off-topic")
    print(f"  denyut classify, {len(rows):5,} articles {ours:7.1f} a second")
    print(f"  BERT in fp32,    {len(sample):5,} articles {theirs:7.2f} a second")
    print(f"  {ours / theirs:.1f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="time BERT on every n-th article")
    parser.add_argument("--news", default="fulltext-*", help="the files to draw articles from")
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), arguments.news, arguments.every)
