// sarama behind the commands that ../run describes.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/Shopify/sarama"
)

var codecs = map[string]sarama.CompressionCodec{
	"none":   sarama.CompressionNone,
	"gzip":   sarama.CompressionGZIP,
	"snappy": sarama.CompressionSnappy,
	"lz4":    sarama.CompressionLZ4,
	"zstd":   sarama.CompressionZSTD,
}

func main() {
	sarama.Logger = log.Default()
	config := sarama.NewConfig()
	// sarama never asks for the broker's versions: this setting alone picks them.
	config.Version = sarama.V2_1_0_0
	brokers, topic := []string{os.Args[2]}, os.Args[3]
	switch os.Args[1] {
	case "produce":
		produce(config, brokers, topic, os.Args[4])
	case "consume":
		count, err := strconv.Atoi(os.Args[5])
		check(err)
		consume(config, brokers, topic, os.Args[4], count)
	default:
		os.Exit(2)
	}
}

func produce(config *sarama.Config, brokers []string, topic, codec string) {
	config.Producer.Compression = codecs[codec]
	config.Producer.Return.Successes = true
	config.Net.MaxOpenRequests = 1
	headers := []sarama.RecordHeader{{Key: []byte("codec"), Value: []byte(codec)}}
	var messages []*sarama.ProducerMessage
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		key, value, _ := strings.Cut(lines.Text(), "\t")
		message := &sarama.ProducerMessage{Topic: topic, Key: sarama.StringEncoder(key), Headers: headers}
		if value != "NULL" {
			message.Value = sarama.StringEncoder(value)
		}
		messages = append(messages, message)
	}
	producer, err := sarama.NewSyncProducer(brokers, config)
	check(err)
	if err := producer.SendMessages(messages); err != nil {
		log.Fatal(err.(sarama.ProducerErrors)[0])
	}
	check(producer.Close())
}

func consume(config *sarama.Config, brokers []string, topic, groupID string, count int) {
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	// Without a retention sarama commits with OffsetCommit v1, which Kafka 4 has dropped.
	config.Consumer.Offsets.Retention = time.Hour
	group, err := sarama.NewConsumerGroup(brokers, groupID, config)
	check(err)
	ctx, done := context.WithCancel(context.Background())
	handler := &printer{remaining: count, done: done}
	for ctx.Err() == nil {
		check(group.Consume(ctx, []string{topic}, handler))
	}
	check(group.Close())
}

// printer prints and marks records, and ends the session, which commits, after the last one.
type printer struct {
	lock      sync.Mutex
	remaining int
	done      context.CancelFunc
}

func (*printer) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (*printer) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (p *printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		session.MarkMessage(message, "")
		p.print(message)
	}
	return nil
}

func (p *printer) print(message *sarama.ConsumerMessage) {
	value := "NULL"
	if message.Value != nil {
		value = string(message.Value)
	}
	var headers []string
	for _, header := range message.Headers {
		headers = append(headers, fmt.Sprintf("%s=%s", header.Key, header.Value))
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	fmt.Printf("%d\t%d\t%s\t%s\t%s\n", message.Partition, message.Offset, message.Key, value, strings.Join(headers, ","))
	if p.remaining--; p.remaining == 0 {
		p.done()
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
