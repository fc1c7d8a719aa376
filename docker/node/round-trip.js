// Starts the image with Testcontainers' stock module, sends a record, and prints what comes back.
// Given a PKCS12 store, its password and its certificate, it goes through a SASL_SSL listener.
const { readFileSync } = require("node:fs");
const { KafkaContainer } = require("@testcontainers/kafka");
const { Kafka, logLevel } = require("kafkajs");

async function roundTrip(settings) {
  const kafka = new Kafka({ ...settings, logLevel: logLevel.NOTHING });
  const producer = kafka.producer();
  await producer.connect();
  await producer.send({ topic: "greetings", messages: [{ value: "hello from node" }] });
  await producer.disconnect();

  const consumer = kafka.consumer({ groupId: "node", maxWaitTimeInMs: 100 });
  await consumer.subscribe({ topic: "greetings", fromBeginning: true });
  const { message } = await new Promise((eachMessage, fail) => consumer.run({ eachMessage }).catch(fail));
  await consumer.disconnect();
  return message.value.toString();
}

async function main(store, passphrase, certificate) {
  const container = new KafkaContainer("freshet-as-confluent:8.0.0");
  const port = store ? 9096 : 9093;
  const settings = {};
  if (store) {
    container.withSaslSslListener({
      port,
      sasl: { mechanism: "SCRAM-SHA-512", user: { name: "app", password: "app-secret" } },
      keystore: { content: readFileSync(store), passphrase },
    });
    settings.ssl = { ca: readFileSync(certificate) };
    settings.sasl = { mechanism: "scram-sha-512", username: "app", password: "app-secret" };
  }
  const started = await container.start();
  try {
    settings.brokers = [`${started.getHost()}:${started.getMappedPort(port)}`];
    console.log(await roundTrip(settings));
  } finally {
    await started.stop();
  }
}

main(...process.argv.slice(2));
