package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var franzCodecs = map[string]kgo.CompressionCodec{
	"none":   kgo.NoCompression(),
	"gzip":   kgo.GzipCompression(),
	"snappy": kgo.SnappyCompression(),
	"lz4":    kgo.Lz4Compression(),
	"zstd":   kgo.ZstdCompression(),
}

func franzProducer(settings request) (handle, error) {
	options := []kgo.Opt{
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(franzCodecs[settings.Codec]),
		kgo.ProducerBatchMaxBytes(settings.BatchBytes),
		kgo.ProducerLinger(time.Duration(settings.LingerMs) * time.Millisecond),
	}
	switch settings.Mode {
	case "plain":
		options = append(options, kgo.DisableIdempotentWrite(), kgo.MaxProduceRequestsInflightPerBroker(5))
	case "transactional":
		options = append(options, kgo.TransactionalID(settings.TransactionalID))
	}
	client, err := franzClient(settings, options)

	return func(r request) (any, error) {
		switch r.Op {
		case "send":
			return franzSend(client, r.Records), nil
		case "begin":
			return nil, client.BeginTransaction()
		case "commit", "abort":
			return nil, client.EndTransaction(context.Background(), r.Op == "commit")
		case "close":
			client.Close()
			return nil, nil
		}
		return unsupported(r)
	}, err
}

func franzSend(client *kgo.Client, records []record) []any {
	deliveries := make([]any, len(records))
	var pending sync.WaitGroup
	pending.Add(len(records))
	for index, r := range records {
		outgoing := &kgo.Record{Topic: r.Topic, Partition: r.Partition, Key: toBytes(r.Key), Value: toBytes(r.Value)}
		for _, header := range r.Headers {
			outgoing.Headers = append(outgoing.Headers, kgo.RecordHeader{Key: header[0], Value: []byte(header[1])})
		}
		client.Produce(context.Background(), outgoing, func(sent *kgo.Record, err error) {
			deliveries[index] = delivery(sent.Offset, err)
			pending.Done()
		})
	}
	pending.Wait()
	return deliveries
}

func franzConsumer(settings request) (handle, error) {
	options := []kgo.Opt{kgo.ConsumerGroup(settings.Group), kgo.ConsumeTopics(settings.Topics...)}
	if !settings.Defaults {
		options = append(options,
			kgo.DisableAutoCommit(),
			kgo.FetchMaxPartitionBytes(settings.FetchBytes),
			kgo.FetchMaxWait(pollWait))
		if settings.ReadCommitted {
			options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
		}
	}
	if settings.FromLatest {
		options = append(options, kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd()))
	}
	if len(settings.StartAt) > 0 {
		options = append(options, franzStartAt(settings.StartAt))
	}
	if settings.Protocol == "consumer" {
		options = append(options, kgo.ServerSideBalancer())
	}
	client, err := franzClient(settings, options)

	return func(r request) (any, error) {
		switch r.Op {
		case "poll":
			return franzPoll(client, r.Max, settings.Defaults)
		case "seek":
			client.SetOffsets(map[string]map[int32]kgo.EpochOffset{r.Topic: {r.Partition: {Epoch: -1, Offset: r.Offset}}})
			return nil, nil
		case "store":
			var last []*kgo.Record
			for _, at := range r.Offsets {
				last = append(last, &kgo.Record{Topic: at.Topic, Partition: at.Partition, Offset: at.Offset - 1, LeaderEpoch: -1})
			}
			return nil, client.CommitRecords(context.Background(), last...)
		case "close":
			client.Close()
			return nil, nil
		}
		return unsupported(r)
	}, err
}

func franzStartAt(starts []position) kgo.Opt {
	type offsets = map[string]map[int32]kgo.Offset
	return kgo.AdjustFetchOffsetsFn(func(_ context.Context, assigned offsets) (offsets, error) {
		for _, at := range starts {
			if _, ok := assigned[at.Topic][at.Partition]; ok {
				assigned[at.Topic][at.Partition] = kgo.NewOffset().At(at.Offset)
			}
		}
		starts = nil
		return assigned, nil
	})
}

func franzPoll(client *kgo.Client, max int, autoCommits bool) ([]record, error) {
	ctx, cancel := context.WithTimeout(context.Background(), pollWait)
	defer cancel()
	fetches := client.PollRecords(ctx, max)
	// The library recovers from an error by itself, and will commit the other records of this poll.
	if err := fetches.Err(); err != nil && !autoCommits && !errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	}
	records := []record{}
	for _, r := range fetches.Records() {
		headers := [][2]string{}
		for _, header := range r.Headers {
			headers = append(headers, [2]string{header.Key, string(header.Value)})
		}
		records = append(records, record{position{r.Topic, r.Partition, r.Offset}, toText(r.Key), toText(r.Value), headers})
	}
	return records, nil
}
