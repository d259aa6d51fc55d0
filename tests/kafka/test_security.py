import subprocess

from scripts.local_services import Kafka, free_port, missing_programs
from tests.support.cluster import Cluster
from tests.support.command import require
from tests.support.news import slump_rows, write_jsonl


def test_the_stages_work_over_sasl_and_tls(tmp_path, redis):
    require("openssl", *missing_programs())
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=broker"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    (tmp_path / "both.pem").write_text(key.read_text() + certificate.read_text())

    kafka, secure = Kafka(tmp_path / "kafka"), f"127.0.0.1:{free_port()}"
    kafka.properties["listeners"] += f",SASL_SSL://{secure}"
    kafka.properties |= {
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": tmp_path / "both.pem",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": "org.apache.kafka.common.security.plain"
        '.PlainLoginModule required user_denyut="rahasia";',
    }
    login = {
        "kafka_security_protocol": "SASL_SSL",
        "kafka_username": "denyut",
        "kafka_password": "rahasia",
        "kafka_ca_file": certificate,
    }
    with kafka:
        kafka.port = int(secure.partition(":")[2])
        with Cluster(tmp_path, kafka, redis, **login) as cluster:
            rows = write_jsonl(tmp_path / "a.jsonl", slump_rows())
            for wrong in ({"DENYUT_KAFKA_PASSWORD": "salah"}, {"DENYUT_KAFKA_CA_FILE": ""}):
                assert (
                    "login or certificate"
                    in cluster.denyut("ingest", rows, env=wrong, status=1).stderr
                )

            stages = ["cleaner", "classifier", "aggregator"]
            cluster.start_stages(stages)
            cluster.denyut("ingest", rows)
            cluster.drain(stages)
            assert cluster.denyut.records("signals")[6]["down"] == 60
