"""Writes the shipped model's card. Every figure in it is measured here.

python -m scripts.model_card LABELLED_FOLDER > docs/model-card.md
"""

import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pyarrow.parquet as pq

from denyut.clock import Clock
from denyut.messages import BASES, MOVING, RawArticle
from denyut.sectors import NAMES, VOTING_SECTORS
from denyut_app.examples import read_examples
from denyut_app.pipeline import judge
from denyut_classifier.evaluation import Pair, evaluate, judge_examples
from denyut_classifier.stage import SHIPPED_TRANSFORMER, Model, load_model
from denyut_classifier.transformer.folder import read_manifest
from scripts.training_rows import our_rows

CARD = Path(__file__).with_name("model_card.md")
SCORES = {
    "signal_f1": "Signal F1",
    "signal_precision": "Signal precision",
    "signal_recall": "Signal recall",
    "movement_accuracy": "Movement accuracy",
    "sector_accuracy": "Sector accuracy",
    "subsector_accuracy": "Sub-sector accuracy",
    "timing_accuracy": "Timing accuracy",
    "basis_accuracy": "Basis accuracy",
    "calibration_error": "Calibration error",
}
FEW_ROWS = 20
REPEATED_IN_TRAINING = ["7a80eaabcd80", "fc20525e10e2", "ba8b7cd108e7", "9e83c1866212"]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def share(outcomes: Iterable[bool]) -> str:
    listed = list(outcomes)
    return f"{sum(listed) / len(listed):.2f} ({len(listed):,})" if listed else "-"


def scores_table(parts: Mapping[str, Sequence[Pair]]) -> str:
    columns = [
        {
            one.metric: "-" if one.value is None else f"{one.value:.3f} ({one.rows:,})"
            for one in evaluate(pairs)
        }
        for pairs in parts.values()
    ]
    rows = ([name, *(column[metric] for column in columns)] for metric, name in SCORES.items())
    return table(["", *parts], rows)


def sectors_table(pairs: Sequence[Pair]) -> str:
    def row(code: str) -> list[str]:
        wanted = [pair for pair in pairs if pair[0].kind in MOVING and pair[0].sectors[0] == code]
        raised = [pair for pair in pairs if pair[1].kind in MOVING and pair[1].sectors[0] == code]
        return [
            f"{code} {NAMES[code]}",
            share(label.kind == guess.kind and code in label.sectors for label, guess in raised),
            share(label.kind == guess.kind and code in guess.sectors for label, guess in wanted),
        ]

    return table(["Sector", "Votes that are right", "Moves found"], map(row, VOTING_SECTORS))


def calibration_table(pairs: Sequence[Pair]) -> str:
    def row(low: float, high: float) -> list[str]:
        within = [
            (guess.scores[guess.kind], label.kind == guess.kind)
            for label, guess in pairs
            if label.stratum == "random-finance" and low < guess.scores[guess.kind] <= high
        ]
        stated = sum(confidence for confidence, _ in within) / max(len(within), 1)
        return [f"{low} to {high}", f"{stated:.2f}", share(right for _, right in within)]

    edges = (0, 0.5, 0.7, 0.9, 0.97, 1)
    return table(["Confidence", "Its mean", "Kind is right"], map(row, edges, edges[1:]))


def lampung_table(path: Path, models: Mapping[str, Model]) -> str:
    rows = pq.read_table(path, filters=[("id", "not in", REPEATED_IN_TRAINING)]).to_pylist()
    now = Clock().now()
    raws = [RawArticle(source="", received_at=now, text=row["text"]) for row in rows]
    lines = []
    for name, model in models.items():
        judged = [
            (guess.kind, guess.kind != "off_topic" and guess.sectors[0] in row["sectors"])
            for row, guess in zip(rows, judge(raws, model), strict=True)
        ]
        lines.append(
            [
                name,
                share(fits for kind, fits in judged if kind in MOVING),
                share(fits for kind, fits in judged if kind != "off_topic"),
                share(kind == "off_topic" for kind, _ in judged),
            ]
        )
    return table(["", "Of its votes", "Of all that it finds on topic", "Called off-topic"], lines)


def measured_weaknesses(pairs: Sequence[Pair]) -> dict[str, str]:
    moving = [(label, guess) for label, guess in pairs if label.kind in MOVING]
    errors = Counter(
        "moving or not"
        if (label.kind in MOVING) != (guess.kind in MOVING)
        else "direction"
        if label.kind != guess.kind
        else "sector"
        for label, guess in pairs
        if label.stratum == "random-finance"
        and (label.kind in MOVING or guess.kind in MOVING)
        and (label.kind != guess.kind or guess.sectors[0] not in label.sectors)
    )
    sizes = Counter(label.sectors[0] for label, _ in moving)
    voted = [(label.basis, guess.basis) for label, guess in moving if guess.basis]
    bases = (
        f"`{basis}` {share(guess == label for label, guess in voted if label == basis)}"
        for basis in BASES
    )
    return {
        "errors": ", ".join(f"{count} on {what}" for what, count in errors.most_common()),
        "thin_sectors": ", ".join(code for code in VOTING_SECTORS if sizes[code] < FEW_ROWS),
        "bases": ", ".join(bases),
    }


def main(labelled: Path) -> None:
    models = {"Transformer": load_model("transformer"), "SVM": load_model("svm")}
    examples = read_examples([labelled / "dev.parquet"])
    pairs, svm = (judge_examples(examples, model, lambda *_: None) for model in models.values())
    days = pq.read_table(labelled / "dev.parquet")["published_at"].to_pylist()
    unread = [pair for pair, day in zip(pairs, days, strict=True) if zlib.crc32(day.encode()) % 2]
    parts = {
        "All": pairs,
        "Articles": [pair for pair in pairs if pair[1].text],
        "Headlines": [pair for pair in pairs if not pair[1].text],
        "Days never tuned on": unread,
        "The SVM, on all": svm,
    }
    card = CARD.read_text(encoding="utf-8").format(
        model=read_manifest(SHIPPED_TRANSFORMER),
        megabytes=sum(path.stat().st_size for path in SHIPPED_TRANSFORMER.iterdir()) / 1e6,
        added=len(our_rows("labels.csv")),
        written=len(our_rows("written.csv")),
        dev_rows=len(pairs),
        scores=scores_table(parts),
        sectors=sectors_table(pairs),
        calibration=calibration_table(pairs),
        lampung=lampung_table(labelled / "lampung-sectors.parquet", models),
        few_rows=FEW_ROWS,
        **measured_weaknesses(pairs),
    )
    print(card, end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
