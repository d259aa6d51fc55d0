"""Settings, from options first, then `DENYUT_*` variables, then a TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, FilePath, SecretStr, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from denyut.errors import InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DENYUT_", env_ignore_empty=True)

    data: Path = user_data_path("denyut", appauthor=False)
    model: str = "transformer"

    sources: Path | None = None
    contact: str = Field(default="", pattern=r"^[ -~]*$")
    poll_interval_s: float = Field(default=300, gt=0)
    request_interval_s: float = Field(default=1, ge=0)
    request_timeout_s: float = Field(default=15, gt=0)
    history_days: int = Field(default=30, ge=0, le=3650)

    web_host: str = "127.0.0.1"
    web_port: int | None = Field(default=None, ge=0, le=65535)
    web_token: SecretStr = SecretStr("")

    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(default=None, ge=0, le=65535)
    notify: SecretStr = SecretStr("")

    kafka: str | None = None
    redis: SecretStr | None = None
    prefix: str = Field(default="", pattern=r"^[A-Za-z0-9._-]{0,100}$")
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_ca_file: FilePath | None = None
    kafka_cert_file: FilePath | None = None
    kafka_key_file: FilePath | None = None
    dead_letter_limit: int = Field(default=100, ge=0, le=1000)

    def prefixed(self, name: str) -> str:
        """The full name of a topic, a consumer group or a Redis key."""
        return f"{self.prefix}.{name}" if self.prefix[-1:].isalnum() else f"{self.prefix}{name}"

    @field_validator("data")
    @classmethod
    def _as_folder(cls, path: Path) -> Path:
        if path.expanduser().is_file():
            raise ValueError(f"{path} is a file, not a folder")
        return path.expanduser()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls, _settings_file())


def load_settings(**options: object) -> Settings:
    """`options` that are None were not given."""
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return Settings(**given)  # type: ignore[arg-type]
    except ValidationError as error:
        raise InputError(f"bad setting: {describe(error)}") from error
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(f"{_settings_file()}: not TOML in UTF-8 ({error})") from error


def describe(error: ValidationError) -> str:
    """Names each faulty field without repeating its value, which may be a secret."""
    faults = ((".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()[:5])
    return "; ".join(f"{field}: {why}" if field else why for field, why in faults)


def _settings_file() -> Path:
    named = os.environ.get("DENYUT_CONFIG")
    if named and not Path(named).is_file():
        raise InputError(f"DENYUT_CONFIG names {named}, which is not a file")
    return Path(named or "denyut.toml")
