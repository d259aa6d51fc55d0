"""The cleaner, the classifier and the commands, each beside its alternative."""

import tempfile
import time
import timeit
from pathlib import Path

import pyarrow.parquet
import trafilatura
from selectolax.lexbor import LexborHTMLParser
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from benchmarks.inputs import real, real_rows
from denyut.clock import Clock
from denyut.messages import RawArticle
from denyut_classifier.stage import classify, load_model
from denyut_cleaner.stage import clean
from tests.support.command import Denyut
from tests.support.news import write_jsonl


def best_of(repeats, job):
    return min(timeit.repeat(job, number=1, repeat=repeats))


def cleaner():
    paths = real("pages/detik/article-*.html") + real("pages/detik/photo-*.html")
    pages = [path.read_text("utf-8") for path in paths]
    raws = [RawArticle(source="saved", received_at=Clock().now(), pages=(page,)) for page in pages]
    jobs = {
        "Denyut's cleaner": lambda: clean(raws),
        "selectolax, parsing alone": lambda: [LexborHTMLParser(page) for page in pages],
        "trafilatura, with metadata": lambda: [
            trafilatura.extract(page, with_metadata=True) for page in pages
        ],
        "trafilatura, text alone": lambda: [trafilatura.extract(page) for page in pages],
    }
    seconds = {name: best_of(20, job) for name, job in jobs.items()}
    print(f"Cleaning the {len(pages)} saved Detik pages")
    for name, taken in seconds.items():
        speed = seconds["trafilatura, text alone"] / taken
        print(f"  {name:42}{len(pages) / taken:7,.0f} pages/s  {speed:5.1f}x")


def _main(label):
    return label[:1] if isinstance(label, list) else label


def classifier():
    def heads(rows):
        return [f"{row['title']} {row['text'][:500]}" for row in rows]

    labelled = pyarrow.parquet.read_table(real("labelled/train.parquet")[0]).to_pylist()[:10_000]
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2),
    )
    matrix = features.fit_transform(heads(labelled))
    svms = [
        LinearSVC(tol=0.05).fit(matrix, [str(_main(row[column])) for row in labelled])
        for column in ("kind", "sectors", "subsectors", "timing", "basis")
    ]

    def plain(rows):
        matrix = features.transform(heads(rows))
        return [svm.predict(matrix) for svm in svms]

    rows, now, model = real_rows("fulltext-*", 5000), Clock().now(), load_model("svm")
    articles = clean(
        [
            RawArticle(source="", received_at=now, title=row["title"], text=row["text"])
            for row in rows
        ]
    )
    seconds = {
        "Denyut's SVM: five heads and evidence": best_of(3, lambda: classify(articles, model)),
        "plain scikit-learn: five heads": best_of(3, lambda: plain(rows)),
    }
    print(f"Classifying {len(rows):,} full articles")
    for name, taken in seconds.items():
        speed = seconds["plain scikit-learn: five heads"] / taken
        print(f"  {name:42}{len(rows) / taken:7,.0f} a second {speed:5.1f}x")


def timed(denyut, *arguments):
    """Seconds and peak megabytes of a whole command."""
    began = time.perf_counter()
    process = denyut.start(*arguments)
    peak_kb = 0
    # Not getrusage, whose peak for a child begins at the size of this process.
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak_kb = int(status.split("VmHWM:")[1].split()[0]) if "VmHWM:" in status else peak_kb
        time.sleep(0.01)
    assert process.returncode == 0, arguments
    return time.perf_counter() - began, peak_kb / 1024


def commands(folder):
    def count(paths):
        return sum(pyarrow.parquet.read_metadata(path).num_rows for path in paths)

    print("Whole commands, start-up included")
    for model, name, pattern in (
        ("transformer", "full articles", "fulltext-detik-2026-channels.parquet"),
        ("transformer", "headlines", "headlines-cnbc-2024-2025.parquet"),
        ("svm", "full articles", "fulltext-detik-2026-channels.parquet"),
        ("svm", "full articles", "fulltext-*"),
        ("svm", "headlines", "headlines-finance-2019.parquet"),
        ("svm", "items of all kinds", "*"),
    ):
        paths = real(f"news/{pattern}")
        denyut = Denyut(tempfile.mkdtemp(dir=folder))
        seconds, peak = timed(denyut, "ingest", *paths, "--model", model)
        disk = sum(path.stat().st_size for path in denyut.data.iterdir()) / 2**20
        label = f"ingest {count(paths):,} {name}, {model}"
        print(
            f"  {label:46}{count(paths) / seconds:7,.0f} a second "
            f"{peak:5.0f} MB, {disk:,.0f} MB on disk"
        )
    one = write_jsonl(folder / "one.jsonl", [{"title": "Penjualan Mobil Naik"}])
    for label, arguments in {
        "signals, 90 days, on that archive": (
            "signals",
            "--as-of",
            "2026-06-30",
            "--window",
            "90d",
        ),
        "articles --votes, on that archive": (
            "articles",
            "--votes",
            "--sector",
            "C",
            "--as-of",
            "2026-06-30",
        ),
        "classify one headline": ("classify", one),
        "--help": ("--help",),
    }.items():
        print(f"  {label:42}{min(timed(denyut, *arguments)[0] for _ in range(3)):7.2f} s")


if __name__ == "__main__":
    cleaner()
    classifier()
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
