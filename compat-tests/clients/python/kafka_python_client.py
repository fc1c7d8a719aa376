"""kafka-python behind the commands that ../run describes."""

import itertools
import sys

from kafka import KafkaConsumer, KafkaProducer

from lines import print_record, read_records

# The client gives its version probe only two seconds, too few on a busy machine.
PROBE_TIMEOUT_MS = 60_000


def produce(bootstrap, topic, codec):
    producer = KafkaProducer(
        bootstrap_servers=bootstrap,
        api_version_auto_timeout_ms=PROBE_TIMEOUT_MS,
        compression_type=None if codec == "none" else codec,
        linger_ms=100,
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
    )
    for record in itertools.islice(consumer, int(count)):
        print_record(record.partition, record.offset, record.key, record.value, record.headers)
    consumer.commit()
    consumer.close()


{"produce": produce, "consume": consume}[sys.argv[1]](*sys.argv[2:])
