"""How to reach the brokers, for aiokafka and Faust alike."""

import asyncio
import logging
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError

from denyut.errors import InputError, OutageError
from denyut.settings import Settings

TIMEOUT_S = 30

# The client logs every failed attempt to connect. An outage is reported once, by whoever waits.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)


def client_options(settings: Settings) -> dict[str, Any]:
    if not settings.kafka:
        raise InputError("set DENYUT_KAFKA to a broker's address, such as 127.0.0.1:9092")
    brokers = [broker.strip().rpartition("://")[2] for broker in settings.kafka.split(",")]
    if not all(re.fullmatch(r"([\w.-]+|\[[\w:]+\])(:\d{1,5})?", broker) for broker in brokers):
        raise InputError("DENYUT_KAFKA is not a list of addresses like host:9092,other:9092")
    protocol = settings.kafka_security_protocol
    options: dict[str, Any] = {"bootstrap_servers": brokers, "security_protocol": protocol}
    if protocol.endswith("SSL"):
        options["ssl_context"] = _ssl_context(settings)
    elif settings.kafka_ca_file or settings.kafka_cert_file:
        raise InputError("a certificate needs DENYUT_KAFKA_SECURITY_PROTOCOL=SSL or SASL_SSL")
    if protocol.startswith("SASL"):
        if not (settings.kafka_username and settings.kafka_password):
            raise InputError(f"{protocol} needs DENYUT_KAFKA_USERNAME and DENYUT_KAFKA_PASSWORD")
        options["sasl_mechanism"] = settings.kafka_sasl_mechanism
        options["sasl_plain_username"] = settings.kafka_username
        options["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    elif settings.kafka_username:
        raise InputError("a login needs DENYUT_KAFKA_SECURITY_PROTOCOL=SASL_SSL or SASL_PLAINTEXT")
    return options


def _ssl_context(settings: Settings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
        if settings.kafka_cert_file:
            context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file)
    except OSError as error:
        raise InputError(f"cannot load Kafka's certificate files: {error}") from error
    return context


@asynccontextmanager
async def answering(settings: Settings) -> AsyncIterator[None]:
    """Bounds the block's wait for Kafka, and turns its failures into an OutageError."""
    try:
        async with asyncio.timeout(TIMEOUT_S):
            yield
    except (KafkaError, OSError) as error:
        cause = str(error) or f"no answer in {TIMEOUT_S} s"
        if settings.kafka_security_protocol != "PLAINTEXT":
            cause += " (a refused login or certificate looks the same)"
        raise OutageError(f"Kafka at {settings.kafka}: {cause}") from error


@asynccontextmanager
async def admin(settings: Settings) -> AsyncIterator[AIOKafkaAdminClient]:
    client = AIOKafkaAdminClient(**client_options(settings))
    try:
        async with answering(settings):
            await client.start()
            yield client
    finally:
        await client.close()
