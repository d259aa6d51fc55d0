"""The transformer model: an encoder and an SVM, whose opinions are blended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from denyut.errors import InputError
from denyut.messages import KINDS, MOVING, CleanArticle, Judgement
from denyut_classifier.answers import OFF_TOPIC, judgements, softmax
from denyut_classifier.svm.model import SvmModel
from denyut_classifier.transformer import folder
from denyut_classifier.transformer.cues import Cues
from denyut_classifier.transformer.encoder import Encoder
from denyut_classifier.transformer.folder import Blend, checksum, read_manifest

# Where the SVM is this sure that an article is off-topic, the encoder is not asked.
_PLAINLY_OFF_TOPIC = 0.95


@dataclass(frozen=True)
class TransformerModel:
    name: str
    svm: SvmModel
    encoder: Encoder
    blends: Mapping[str, Blend]
    cues: Cues

    def judge(self, articles: Sequence[CleanArticle]) -> list[Judgement]:
        if not articles:
            return []
        logits, unsettled = self.svm.logits(
            articles, lambda kinds: softmax(kinds)[:, OFF_TOPIC] < _PLAINLY_OFF_TOPIC
        )
        second_opinion = self.encoder.logits([articles[row] for row in unsettled])
        for head, blend in self.blends.items():
            logits[head][unsettled] = blend.of(second_opinion[head], logits[head][unsettled])
        kinds = (KINDS[best] for best in logits["kind"].argmax(axis=1))
        votes = [row for row, kind in enumerate(kinds) if kind in MOVING and articles[row].text]
        logits["basis"][votes] += self.cues.logits([articles[row] for row in votes])
        return judgements(articles, logits, self.svm.classes, self.svm.sentence_margins, self.name)

    @classmethod
    def load(cls, path: Path) -> Self:
        manifest = read_manifest(path)
        for part in folder.PARTS:
            if not (path / part).is_file() or checksum(path / part) != manifest.checksums.get(part):
                raise InputError(
                    f"{path / part} is missing or damaged; copy the whole folder again"
                )
        svm = SvmModel.load(path / folder.SVM)
        cues = Cues.model_validate_json((path / folder.CUES).read_bytes())
        return cls(manifest.name, svm, Encoder(path, svm.classes), manifest.blends, cues)
