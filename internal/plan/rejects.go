package plan

import (
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/types"
)

// Stage is what a bad record failed at.
type Stage string

// The stages.
const (
	Decoding   Stage = "decode"
	Evaluating Stage = "evaluate"
	Writing    Stage = "write"
)

// The columns of Rejects.
const (
	RejectedAt = iota
	RejectedJob
	RejectedStage
	RejectedTable
	RejectedTopic
	RejectedPartition
	RejectedOffset
	RejectedError
	RejectedText
	RejectedBytes
)

// Rejects has a row for each bad record of its job. Every other task feeds it, so it comes last.
type Rejects struct{ base }

// NewRejects returns the node.
func NewRejects(span diag.Span) *Rejects {
	return &Rejects{base{span: span, columns: []types.Field{
		RejectedAt:        {Name: "failed_at", Type: types.TimestampLTZ(3).Required()},
		RejectedJob:       {Name: "job", Type: types.String},
		RejectedStage:     {Name: "stage", Type: types.String.Required()},
		RejectedTable:     {Name: "table_name", Type: types.String},
		RejectedTopic:     {Name: "topic", Type: types.String},
		RejectedPartition: {Name: "partition_id", Type: types.Int},
		RejectedOffset:    {Name: "record_offset", Type: types.BigInt},
		RejectedError:     {Name: "error", Type: types.String.Required()},
		RejectedText:      {Name: "payload", Type: types.String},
		RejectedBytes:     {Name: "payload_bytes", Type: types.Bytes},
	}}}
}

// WithInputs implements Node.
func (r *Rejects) WithInputs([]Node) Node { return r }

// Describe implements Node.
func (r *Rejects) Describe([]string) string { return "BadRecords" }
