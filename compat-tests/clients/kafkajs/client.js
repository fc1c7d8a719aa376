// KafkaJS behind the commands that ../run describes.
const { readFileSync } = require('node:fs')
const { text } = require('node:stream/consumers')
const { CompressionCodecs, CompressionTypes, Kafka, Partitioners, logLevel } = require('kafkajs')

CompressionCodecs[CompressionTypes.Snappy] = require('kafkajs-snappy')
const codecs = {
  none: CompressionTypes.None,
  gzip: CompressionTypes.GZIP,
  snappy: CompressionTypes.Snappy,
}

async function produce(kafka, topic, codec) {
  const messages = (await text(process.stdin)).trimEnd().split('\n').map(line => {
    const [key, value] = line.split('\t')
    return { key, value: value === 'NULL' ? null : value, headers: { codec } }
  })
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner })
  await producer.connect()
  await producer.send({ topic, compression: codecs[codec], messages })
  await producer.disconnect()
}

async function consume(kafka, topic, groupId, count) {
  // Leaving waits for the fetch under way, which by default takes five seconds.
  const consumer = kafka.consumer({ groupId, maxWaitTimeInMs: 200 })
  await consumer.connect()
  await consumer.subscribe({ topic, fromBeginning: true })
  const positions = new Map()
  let remaining = Number(count)
  await new Promise((resolve, reject) => {
    consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || reject(payload.error))
    const eachMessage = async ({ partition, message: { offset, key, value, headers } }) => {
      const pairs = Object.entries(headers).map(([name, content]) => `${name}=${content}`)
      console.log([partition, offset, key, value ?? 'NULL', pairs.join(',')].join('\t'))
      positions.set(partition, { topic, partition, offset: String(Number(offset) + 1) })
      if (--remaining === 0) resolve()
    }
    consumer.run({ autoCommit: false, eachMessage }).catch(reject)
  })
  await consumer.commitOffsets([...positions.values()])
  await consumer.disconnect()
}

function security({ CLIENT_AUTHORITY, CLIENT_KEY, CLIENT_MECHANISM, CLIENT_USER, CLIENT_SECRET }) {
  const own = CLIENT_KEY && readFileSync(CLIENT_KEY)
  return {
    ssl: CLIENT_AUTHORITY && { ca: readFileSync(CLIENT_AUTHORITY), key: own, cert: own },
    sasl: CLIENT_MECHANISM && {
      mechanism: CLIENT_MECHANISM.toLowerCase(),
      username: CLIENT_USER,
      password: CLIENT_SECRET,
      oauthBearerProvider: async () => ({ value: CLIENT_SECRET }),
    },
  }
}

const [command, bootstrap, ...args] = process.argv.slice(2)
const kafka = new Kafka({
  brokers: [bootstrap],
  ...security(process.env),
  connectionTimeout: 60_000,
  logLevel: logLevel.WARN,
  logCreator: () => ({ log }) => console.error(log),
})
const commands = { produce, consume }
commands[command](kafka, ...args)
