package main

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

func saramaProducer(settings request) (handle, error) {
	config := sarama.NewConfig()
	config.Producer.Partitioner = sarama.NewManualPartitioner
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Return.Successes = true
	config.Producer.Flush.Frequency = time.Duration(settings.LingerMs) * time.Millisecond
	config.Producer.Flush.Bytes = int(settings.BatchBytes)
	if err := config.Producer.Compression.UnmarshalText([]byte(settings.Codec)); err != nil {
		return nil, err
	}
	if settings.Mode != "plain" {
		config.Producer.Idempotent = true
		// sarama refuses idempotence with more.
		config.Net.MaxOpenRequests = 1
	}
	if settings.Mode == "transactional" {
		config.Producer.Transaction.ID = settings.TransactionalID
	}
	producer, err := sarama.NewSyncProducer(strings.Split(settings.Bootstrap, ","), config)

	return func(r request) (any, error) {
		switch r.Op {
		case "send":
			return saramaSend(producer, r.Records), nil
		case "begin":
			return nil, producer.BeginTxn()
		case "commit":
			return nil, producer.CommitTxn()
		case "abort":
			return nil, producer.AbortTxn()
		case "close":
			return nil, producer.Close()
		}
		return unsupported(r)
	}, err
}

func saramaSend(producer sarama.SyncProducer, records []record) []any {
	var messages []*sarama.ProducerMessage
	for _, r := range records {
		message := &sarama.ProducerMessage{
			Topic: r.Topic, Partition: r.Partition,
			Key: sarama.ByteEncoder(toBytes(r.Key)), Value: sarama.ByteEncoder(toBytes(r.Value)),
		}
		for _, header := range r.Headers {
			message.Headers = append(message.Headers, sarama.RecordHeader{Key: []byte(header[0]), Value: []byte(header[1])})
		}
		messages = append(messages, message)
	}
	var failures sarama.ProducerErrors
	errors.As(producer.SendMessages(messages), &failures)
	failed := map[*sarama.ProducerMessage]error{}
	for _, failure := range failures {
		failed[failure.Msg] = failure.Err
	}
	var deliveries []any
	for _, message := range messages {
		deliveries = append(deliveries, delivery(message.Offset, failed[message]))
	}
	return deliveries
}

// A member turns sarama's callbacks into a queue to poll.
type member struct {
	session atomic.Pointer[sarama.ConsumerGroupSession]
	arrived chan record
}

func (m *member) Setup(session sarama.ConsumerGroupSession) error {
	m.session.Store(&session)
	return nil
}

func (m *member) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (m *member) ConsumeClaim(_ sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for r := range claim.Messages() {
		headers := [][2]string{}
		for _, header := range r.Headers {
			headers = append(headers, [2]string{string(header.Key), string(header.Value)})
		}
		m.arrived <- record{position{r.Topic, r.Partition, r.Offset}, toText(r.Key), toText(r.Value), headers}
	}
	return nil
}

func (m *member) poll(max int) []record {
	if len(m.arrived) == 0 {
		time.Sleep(pollWait / 4)
	}
	records := []record{}
	for range min(max, len(m.arrived)) {
		records = append(records, <-m.arrived)
	}
	return records
}

func saramaConsumer(settings request) (handle, error) {
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.Offsets.AutoCommit.Enable = false
	config.Consumer.Fetch.Default = settings.FetchBytes
	config.Consumer.MaxWaitTime = pollWait
	if settings.ReadCommitted {
		config.Consumer.IsolationLevel = sarama.ReadCommitted
	}
	group, err := sarama.NewConsumerGroup(strings.Split(settings.Bootstrap, ","), settings.Group, config)
	if err != nil {
		return nil, err
	}
	m := &member{arrived: make(chan record, 10_000)}
	go func() {
		// Consume returns at every rebalance.
		for !errors.Is(group.Consume(context.Background(), settings.Topics, m), sarama.ErrClosedConsumerGroup) {
			time.Sleep(pollWait)
		}
	}()

	return func(r request) (any, error) {
		switch r.Op {
		case "poll":
			return m.poll(r.Max), nil
		case "store":
			session := *m.session.Load()
			for _, at := range r.Offsets {
				session.MarkOffset(at.Topic, at.Partition, at.Offset, "")
			}
			session.Commit()
			return nil, nil
		case "close":
			return nil, group.Close()
		}
		return unsupported(r)
	}, nil
}
