"""confluent-kafka behind the commands that ../run describes."""

import sys

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

from lines import print_record, read_records


def check(error, _message=None):
    if error:
        raise KafkaException(error)


def produce(bootstrap, topic, codec):
    producer = Producer(
        {"bootstrap.servers": bootstrap, "compression.type": codec, "enable.idempotence": True}
    )
    for key, value in read_records():
        producer.produce(topic, value, key, headers={"codec": codec}, on_delivery=check)
    producer.flush()


def consume(bootstrap, topic, group, count):
    consumer = Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": group,
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "check.crcs": True,
        }
    )
    consumer.subscribe([topic])
    for record in consumer.consume(int(count)):
        check(record.error())
        print_record(
            record.partition(), record.offset(), record.key(), record.value(), record.headers()
        )
    for partition in consumer.commit(asynchronous=False):
        check(partition.error)
    consumer.close()


def transact(bootstrap, topic, group):
    consumer = Consumer({"bootstrap.servers": bootstrap, "group.id": group})
    producer = Producer({"bootstrap.servers": bootstrap, "transactional.id": group})
    producer.init_transactions()
    for number in range(1, 5):
        producer.begin_transaction()
        for partition in (0, 1):
            producer.produce(topic, str(number), partition=partition, on_delivery=check)
        producer.send_offsets_to_transaction(
            [TopicPartition(topic, 0, number)], consumer.consumer_group_metadata()
        )
        producer.flush()
        if number % 2 == 1:
            producer.commit_transaction()
        else:
            producer.abort_transaction()
    consumer.close()


{"produce": produce, "consume": consume, "transact": transact}[sys.argv[1]](*sys.argv[2:])
