"""The sources that were added on the page or by `denyut sources add`, kept in the data folder."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError
from tenacity import Retrying, stop_after_delay, wait_fixed

from denyut.errors import InputError, StorageError
from denyut.settings import Settings, describe
from denyut_scraper.sources import PublicSource, Source, load_sources, pick

MAX_ADDED = 200

_FILE = TypeAdapter(list[PublicSource])
_LOCK_TIMEOUT_S = 10


class AddedSources:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "added-sources.json"

    def all(self) -> list[Source]:
        try:
            return list(_FILE.validate_json(self._path.read_text("utf-8-sig", "replace")))
        except FileNotFoundError:
            return []
        except OSError as error:
            raise StorageError(f"cannot read {self._path}: {error.strerror}") from error
        except ValidationError as error:
            message = f"{self._path} is damaged ({describe(error)}); mend or delete it"
            raise InputError(message) from error

    def add(self, sources: Sequence[Source]) -> None:
        """A known name keeps what the new source does not say, such as a preset's index."""
        with self._editing() as by_name:
            for source in sources:
                known = dict(by_name.get(source.name, ()))
                by_name[source.name] = PublicSource.model_validate(
                    known | source.model_dump(exclude_defaults=True)
                )
            if len(by_name) > MAX_ADDED:
                raise InputError(f"at most {MAX_ADDED} sources can be added; remove some first")

    def remove(self, name: str) -> bool:
        """Whether there was such a source."""
        if not self._path.exists():
            return False
        with self._editing() as by_name:
            return by_name.pop(name, None) is not None

    @contextmanager
    def _editing(self) -> Iterator[dict[str, PublicSource]]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock"), timeout=_LOCK_TIMEOUT_S):
                by_name = {source.name: PublicSource.of(source) for source in self.all()}
                yield by_name
                self._write(list(by_name.values()))
        except OSError as error:
            raise StorageError(f"cannot write {self._path}: {error.strerror or error}") from error

    def _write(self, sources: list[PublicSource]) -> None:
        draft = self._path.with_suffix(".new")
        with draft.open("wb") as file:
            file.write(_FILE.dump_json(sources, indent=2, exclude_defaults=True) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        # Windows will not replace a file in the moment that a running scraper reads it.
        retrying = Retrying(stop=stop_after_delay(1), wait=wait_fixed(0.05), reraise=True)
        retrying(draft.replace, self._path)


def sources_of(settings: Settings, only: Collection[str] | None = None) -> list[Source]:
    """The declared sources, then the added ones. Of two with one name, the declared one counts."""
    sources = {source.name: source for source in load_sources(settings.sources)}
    for source in AddedSources(settings.data).all():
        sources.setdefault(source.name, source)
    return pick(sources, only)
