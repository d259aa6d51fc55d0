import email
import socket
import threading

import pytest

from denyut.database import Database
from denyut.errors import InputError
from denyut.settings import Settings
from denyut.sqlite_stores import SqliteMemory
from denyut_app.notifications import Notifier
from scripts.local_services import free_port


@pytest.fixture
def memory(tmp_path):
    with Database(tmp_path) as database:
        yield SqliteMemory(database)


def take_one_mail(listener, inbox):
    connection, _ = listener.accept()
    with connection, connection.makefile("rwb", buffering=0) as line:
        line.write(b"220 mock\r\n")
        while command := line.readline():
            if command.upper().startswith(b"DATA"):
                line.write(b"354 go on\r\n")
                inbox.append(email.message_from_bytes(b"".join(iter(line.readline, b".\r\n"))))
            line.write(b"250 ok\r\n")


def test_an_email_waits_through_a_dead_server_and_a_restart(memory, caplog):
    port, inbox = free_port(), []
    settings = Settings(
        notify=f"mailto://127.0.0.1:{port}?from=denyut@kantor.test&to=rahasia@kantor.test"
    )
    first = Notifier(settings, memory, "run")
    first.post("Sektor C", "Turun tajam", {})
    assert not first.send()
    assert "rahasia" not in caplog.text

    with socket.create_server(("127.0.0.1", port)) as listener:
        server = threading.Thread(target=take_one_mail, args=(listener, inbox), daemon=True)
        server.start()
        assert Notifier(settings, memory, "run").send()
        server.join()
    assert first.send()

    [mail] = inbox
    assert (mail["Subject"], mail.get_payload(decode=True).strip()) == ("Sektor C", b"Turun tajam")


def test_an_unknown_address_is_refused_without_being_repeated(memory):
    with pytest.raises(InputError, match="address 1") as error:
        Notifier(Settings(notify="merpati://rahasia"), memory, "run")
    assert "rahasia" not in str(error.value)
