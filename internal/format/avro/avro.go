// Package avro is the avro and avro-confluent formats. Schemas are parsed by a library; values
// go straight between the binary encoding and vectors.
package avro

import (
	_ "embed"

	library "github.com/twmb/avro"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

const (
	encodingOption = "avro.encoding"
	codecOption    = "avro.codec"
	legacyOption   = "avro.timestamp_mapping.legacy"
	schemaOption   = "avro.schema"
)

//go:embed avro.md
var guide string

// Format is the avro format.
var Format = &spi.Format{
	Name: "avro", Extension: ".avro", Guide: guide,
	Doc: "Apache Avro. A file carries its schema. A message carries none, so it must have exactly the table's, or that of avro.schema.",
	Example: `CREATE TABLE plays (song STRING, seconds INT, tags ARRAY<STRING>)
WITH ('connector' = 'filesystem', 'path' = 'plays', 'format' = 'avro');
INSERT INTO plays VALUES ('晴天', 269, ARRAY['pop']);
SELECT * FROM plays;`,
	Options: []option.Option{
		{Key: encodingOption, Kind: option.Choice, Choices: []string{"binary", "json"}, Default: "binary", Doc: "How messages are encoded. Files are always binary."},
		{Key: codecOption, Kind: option.Choice, Choices: []string{"null", "deflate", "snappy", "zstandard"}, Default: "snappy", Doc: "How the files that are written are compressed."},
		{Key: legacyOption, Kind: option.Bool, Default: "true", Doc: "Whether TIMESTAMP is Avro's timestamp, in UTC, and not its local-timestamp."},
		{Key: schemaOption, Check: checkSchema, Doc: "The schema of messages and of the files that are written, as JSON, in place of the table's own. Not in Flink."},
	},
	NewDecoding: newDecoding,
	NewEncoding: newEncoding,
}

func checkSchema(text string) error {
	_, err := parseSchema(text)
	return err
}

// schemaFor returns the schema that an option gives, or else the table's own.
func schemaFor(table *spi.Table, key string, legacy bool) (text string, schema *node, err error) {
	if text = table.Options.Text(key); text == "" {
		if text, err = schemaOf(table, legacy); err != nil {
			return "", nil, err
		}
	}
	schema, err = parseSchema(text)
	return text, schema, err
}

func newDecoding(table *spi.Table) (spi.Decoding, error) {
	text, schema, err := schemaFor(table, schemaOption, table.Options.Bool(legacyOption))
	if err != nil {
		return nil, err
	}
	open := func(message []byte) (*node, []byte, error) { return schema, message, nil }
	if table.Options.Text(encodingOption) == "json" {
		convert := library.MustParse(text, library.WithLaxNames(nil))
		open = func(message []byte) (_ *node, record []byte, err error) {
			var value any
			if err = convert.DecodeJSON(message, &value, library.TaggedUnions()); err == nil {
				record, err = convert.Encode(value, library.TaggedUnions())
			}
			if err != nil {
				return nil, nil, badRecord("it is not Avro's JSON for the schema", err)
			}
			return schema, record, nil
		}
	}
	return &decoding{columns: table.Columns, newOpener: func(*spi.Env) opener { return open }}, nil
}

type encoding struct {
	info  spi.EncodingInfo
	write recordWriter
	// json is set if messages are in that encoding.
	json *library.Schema
}

func newRootWriter(table *spi.Table, key string, legacy bool) (text string, write recordWriter, err error) {
	text, schema, err := schemaFor(table, key, legacy)
	if err != nil {
		return "", nil, err
	}
	if write, err = newRecordWriter(schema, table.Columns, ""); err != nil {
		return "", nil, table.Options.Errorf(key, "table %s cannot be written with this schema: %v", diag.Quote(table.Name), err)
	}
	return text, write, nil
}

func newEncoding(table *spi.Table) (spi.Encoding, error) {
	text, write, err := newRootWriter(table, schemaOption, table.Options.Bool(legacyOption))
	if err != nil {
		return nil, err
	}
	e := &encoding{write: write, info: spi.EncodingInfo{Accepts: types.InsertOnly}}
	e.info.Header, e.info.Block = fileLayout(text, table.Options.Text(codecOption))
	if table.Options.Text(encodingOption) == "json" && table.InMessages {
		e.json = library.MustParse(text, library.WithLaxNames(nil))
	}
	return e, nil
}

func (e *encoding) Info() spi.EncodingInfo        { return e.info }
func (e *encoding) NewEncoder() spi.RecordEncoder { return e }

func (e *encoding) Append(dst []byte, batch *vector.Batch, row int32) ([]byte, error) {
	start := len(dst)
	dst, err := e.write(dst, batch.Columns, row)
	if err != nil || e.json == nil {
		return dst, err
	}
	var value any
	if _, err := e.json.Decode(append([]byte(nil), dst[start:]...), &value, library.TaggedUnions()); err != nil {
		return dst, err
	}
	return e.json.AppendEncodeJSON(dst[:start], value, library.TaggedUnions())
}
