package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/weir-sql/weir/internal/cli/result"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/metric"
	"github.com/weir-sql/weir/internal/plan"
)

// lags says how far each source that is behind has left to go.
func lags(sample metric.Job) (parts []string) {
	for _, source := range sample.Sources {
		if source.Backlog > 0 {
			parts = append(parts, fmt.Sprintf("%s is %s behind", diag.Shorten(source.Table), result.Count(source.Backlog, string(source.Unit))))
		}
	}
	return parts
}

// summarizeTables says how a job fared with its tables, where there is something to say.
func summarizeTables(w io.Writer, job *plan.Job, sample metric.Job) {
	measured := map[int]metric.Operator{}
	for _, vertex := range sample.Vertices {
		for _, op := range vertex.Operators {
			measured[op.ID] = op
		}
	}
	for op := range job.Operators() {
		switch m := measured[op.ID]; node := op.Node.(type) {
		case *plan.Scan:
			if m.Rejected > 0 {
				fmt.Fprintf(w, "%s: %s could not be decoded (%.2f%%).\n", diag.Shorten(node.Table.Name), result.Count(m.Rejected, "record"), 100*m.RejectedShare())
			}
		case *plan.LookupJoin:
			if m.Misses > 0 {
				fmt.Fprintf(w, "%s: %s, %.1f%% of them hits; %s of %s on average.\n", diag.Shorten(node.Dimension.Table.Name),
					result.Count(m.Hits+m.Misses, "lookup"), 100*m.HitRate(), result.Count(m.Calls.Count, "request"), m.Calls.Mean().Round(10*time.Microsecond))
			}
		case *plan.Sink:
			// Less than this says nothing of where the time went.
			if m.Calls.Total > max(sample.Elapsed/10, time.Second) {
				fmt.Fprintf(w, "%s: writing %s took %s.\n", diag.Shorten(node.Table.Name), result.Count(m.RowsIn, "row"), formatElapsed(m.Calls.Total))
			}
		}
	}
}
