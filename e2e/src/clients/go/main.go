// Drives franz-go or sarama, by the protocol in ../protocol.ts.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"
)

const pollWait = 200 * time.Millisecond

type position struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
}

type record struct {
	position
	Key     *string     `json:"key"`
	Value   *string     `json:"value"`
	Headers [][2]string `json:"headers"`
}

type request struct {
	position
	ID, Max, LingerMs            int
	Op, Handle, Bootstrap        string
	TLS                          *struct{ CaFile, CertFile, KeyFile string }
	SASL                         *struct{ Mechanism, Username, Password string }
	Mode, Codec, TransactionalID string
	BatchBytes, FetchBytes       int32
	Group, Protocol              string
	ReadCommitted                bool
	Defaults, FromLatest         bool
	Topics                       []string
	Records                      []record
	Offsets, StartAt             []position
}

// A handle performs the operations of one producer or consumer.
type handle func(request) (any, error)

var openers = map[string]func(request) (handle, error){
	"franz-go producer": franzProducer,
	"franz-go consumer": franzConsumer,
	"sarama producer":   saramaProducer,
	"sarama consumer":   saramaConsumer,
}

var handles sync.Map

func perform(r request) (any, error) {
	if open, ok := openers[os.Args[1]+" "+r.Op]; ok {
		opened, err := open(r)
		handles.Store(r.Handle, opened)
		return nil, err
	}
	found, _ := handles.Load(r.Handle)
	return found.(handle)(r)
}

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var writing sync.Mutex
	for {
		var r request
		if input.Decode(&r) != nil {
			return
		}
		go func() {
			result, err := perform(r)
			reply := map[string]any{"id": r.ID, "result": result}
			if err != nil {
				reply["error"] = err.Error()
			}
			writing.Lock()
			defer writing.Unlock()
			output.Encode(reply)
		}()
	}
}

func delivery(offset int64, err error) any {
	if err != nil {
		return map[string]string{"error": err.Error()}
	}
	return map[string]int64{"offset": offset}
}

func unsupported(r request) (any, error) {
	return nil, fmt.Errorf("%s cannot %s", r.Handle, r.Op)
}

func toBytes(text *string) []byte {
	if text == nil {
		return nil
	}
	return []byte(*text)
}

func toText(bytes []byte) *string {
	if bytes == nil {
		return nil
	}
	return new(string(bytes))
}
