package avro

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/format/avro/registry"
	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

const (
	confluentPrefix = "avro-confluent."
	subjectOption   = confluentPrefix + "subject"
	oldSubject      = confluentPrefix + "schema-registry.subject"
	givenSchema     = confluentPrefix + "schema"
	autoRegister    = confluentPrefix + "properties.auto.register.schemas"
	// A message begins with a zero and the number of its schema.
	prefixSize = 5
)

// Confluent is the avro-confluent format.
var Confluent = &spi.Format{
	Name: "avro-confluent", MessagesOnly: true,
	Doc: "Avro messages that name their schema in a Confluent Schema Registry. Types are as in the avro format. " +
		"Each schema is fetched once, and a registry that goes away is waited for.",
	Server: "Kafka at localhost:9092, with a topic named plays, and a schema registry at localhost:8081",
	Example: `CREATE TABLE plays (song STRING, seconds INT) WITH (
  'connector' = 'kafka', 'topic' = 'plays', 'properties.bootstrap.servers' = 'localhost:9092',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
  'format' = 'avro-confluent', 'avro-confluent.url' = 'http://localhost:8081');
INSERT INTO plays VALUES ('晴天', 269);
SELECT * FROM plays;`,
	Options: append(registry.Options(confluentPrefix),
		option.Option{Key: subjectOption, Doc: "The subject that the schema is registered under. By default TOPIC-value, or TOPIC-key."},
		option.Option{Key: oldSubject, Doc: "The older name of " + subjectOption + "."},
		option.Option{Key: givenSchema, Check: checkSchema, Doc: "The schema to write with, as JSON, in place of the table's own."},
		option.Option{Key: autoRegister, Kind: option.Bool, Default: "true", Doc: "With false, the schema must be in the registry already."},
	),
	NewDecoding: newConfluentDecoding,
	NewEncoding: newConfluentEncoding,
}

func newConfluentDecoding(table *spi.Table) (spi.Decoding, error) {
	client, err := registry.New(table.Options, confluentPrefix, table.Span)
	if err != nil {
		return nil, err
	}
	return &decoding{columns: table.Columns, newOpener: func(env *spi.Env) opener {
		known := map[uint32]*node{}
		return func(message []byte) (*node, []byte, error) {
			if len(message) < prefixSize || message[0] != 0 {
				return nil, nil, badRecord("it is not avro-confluent", fmt.Errorf("it begins %s, and not with a zero and a schema's number", diag.Quote(string(message[:min(len(message), 16)]))))
			}
			id := binary.BigEndian.Uint32(message[1:])
			if known[id] == nil {
				text, err := client.Schema(env, id)
				if errors.Is(err, registry.ErrNoSchema) {
					return nil, nil, badRecord(fmt.Sprint("its schema, number ", id), err)
				} else if err != nil {
					return nil, nil, err
				}
				if known[id], err = parseSchema(text); err != nil {
					return nil, nil, badRecord(fmt.Sprintf("its schema, number %d, cannot be read", id), err)
				}
			}
			return known[id], message[prefixSize:], nil
		}
	}}, nil
}

type confluentEncoding struct {
	client          *registry.Client
	subject, schema string
	register        bool
	write           recordWriter
	id              atomic.Uint32
}

func newConfluentEncoding(table *spi.Table) (_ spi.Encoding, err error) {
	options := table.Options
	e := &confluentEncoding{subject: cmp.Or(options.Text(subjectOption), options.Text(oldSubject), table.Subject), register: options.Bool(autoRegister)}
	if e.client, err = registry.New(options, confluentPrefix, table.Span); err != nil {
		return nil, err
	}
	if e.subject == "" {
		return nil, diag.Errorf(diag.InvalidOption, table.Span, "table %s needs the option '%s', as it has no one topic", diag.Quote(table.Name), subjectOption)
	}
	e.schema, e.write, err = newRootWriter(table, givenSchema, true)
	return e, err
}

func (e *confluentEncoding) Info() spi.EncodingInfo {
	return spi.EncodingInfo{Accepts: types.InsertOnly}
}
func (e *confluentEncoding) NewEncoder() spi.RecordEncoder { return e }

// Open implements spi.Opener.
func (e *confluentEncoding) Open(ctx context.Context) error {
	id, err := e.client.Identify(ctx, e.subject, e.schema, e.register)
	if err == nil {
		e.id.Store(id)
	}
	return err
}

func (e *confluentEncoding) Append(dst []byte, batch *vector.Batch, row int32) ([]byte, error) {
	return e.write(binary.BigEndian.AppendUint32(append(dst, 0), e.id.Load()), batch.Columns, row)
}
