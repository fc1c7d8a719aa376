"""kafka-python behind the commands that ../run describes."""

import itertools
import os
import sys

from kafka import KafkaConsumer, KafkaProducer

from lines import print_record, read_records

# The client gives its version probe only two seconds, too few on a busy machine.
PROBE_TIMEOUT_MS = 60_000


class FixedToken:
    def token(self):
        return os.environ["CLIENT_SECRET"]


def security():
    if "CLIENT_AUTHORITY" not in os.environ:
        return {}
    mechanism = os.environ.get("CLIENT_MECHANISM")
    return {
        "security_protocol": "SASL_SSL" if mechanism else "SSL",
        "ssl_cafile": os.environ["CLIENT_AUTHORITY"],
        "ssl_certfile": os.environ.get("CLIENT_KEY"),
        "ssl_keyfile": os.environ.get("CLIENT_KEY"),
        "sasl_mechanism": mechanism,
        "sasl_plain_username": os.environ.get("CLIENT_USER"),
        "sasl_plain_password": os.environ.get("CLIENT_SECRET"),
        "sasl_oauth_token_provider": FixedToken(),
    }


def produce(bootstrap, topic, codec):
    producer = KafkaProducer(
        bootstrap_servers=bootstrap,
        api_version_auto_timeout_ms=PROBE_TIMEOUT_MS,
        compression_type=None if codec == "none" else codec,
        linger_ms=100,
        **security(),
    )
    headers = [("codec", codec.encode())]
    sends = [producer.send(topic, value, key, headers) for key, value in read_records()]
    producer.flush()
    for send in sends:
        send.get()
    producer.close()


def consume(bootstrap, topic, group, count):
    consumer = KafkaConsumer(
        topic,
        bootstrap_servers=bootstrap,
        api_version_auto_timeout_ms=PROBE_TIMEOUT_MS,
        group_id=group,
        auto_offset_reset="earliest",
        enable_auto_commit=False,
        **security(),
    )
    for record in itertools.islice(consumer, int(count)):
        print_record(record.partition, record.offset, record.key, record.value, record.headers)
    consumer.commit()
    consumer.close()


{"produce": produce, "consume": consume}[sys.argv[1]](*sys.argv[2:])
