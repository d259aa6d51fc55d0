"""JSON Schemas of the topics' messages, generated from the models."""

import json

from denyut.alerts import Alert
from denyut.corrections import Correction
from denyut.messages import ClassifiedArticle, CleanArticle, DeadLetter, Message, RawArticle
from denyut.signals import SignalUpdate

MESSAGE_OF: dict[str, type[Message]] = {
    "news.raw": RawArticle,
    "news.clean": CleanArticle,
    "news.classified": ClassifiedArticle,
    "news.corrections": Correction,
    "news.dead": DeadLetter,
    "gdp.signals": SignalUpdate,
    "gdp.alerts": Alert,
}


def schema_text(topic: str) -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | MESSAGE_OF[topic].model_json_schema(), indent=2) + "\n"
