package embedded

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/engine/snapshot"
	"github.com/weir-sql/weir/internal/setting"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/state"
)

// Fault says whose an error is.
type Fault string

// The faults.
const (
	// UserFault is in the script or its data, and comes again until someone mends it.
	UserFault Fault = "the script or its data"
	// OutsideFault is another system's, and may pass.
	OutsideFault Fault = "an outside system"
	// OwnFault is a bug in weir.
	OwnFault Fault = "weir itself"
)

// FaultOf classes an error of a job.
func FaultOf(err error) Fault {
	if diag.IsInternal(err) {
		return OwnFault
	}
	if spi.IsOutside(err) || errors.As(err, new(*snapshot.StorageError)) || errors.As(err, new(*state.DiskError)) {
		return OutsideFault
	}
	return UserFault
}

// worthRetrying reports whether a strategy applies to an error. One that the user chose applies to all, as
// in Flink. By default a job whose own storage has failed ends at once, since a restart needs that storage most.
func worthRetrying(strategy setting.RestartStrategy, resumable bool, err error) bool {
	if strategy == setting.AutoRestart {
		return resumable && spi.IsOutside(err)
	}
	return strategy != setting.NoRestart
}

// backoff counts a job's failures against its strategy.
type backoff struct {
	setting.Restart
	failures []time.Time
}

// next returns how long to wait after the failure of an attempt, or false if the job should give up.
func (b *backoff) next(began, failed time.Time) (time.Duration, bool) {
	exponential := b.Strategy == setting.ExponentialDelay || b.Strategy == setting.AutoRestart
	switch {
	case b.Strategy == setting.FailureRate:
		b.failures = slices.DeleteFunc(b.failures, func(t time.Time) bool { return failed.Sub(t) >= b.Period })
	case exponential && failed.Sub(began) >= b.Period:
		b.failures = nil
	}
	if b.failures = append(b.failures, failed); len(b.failures) > b.Attempts {
		return 0, false
	}
	if !exponential {
		return b.Delay, true
	}
	wait := min(float64(b.Delay)*math.Pow(max(b.Multiplier, 1), float64(len(b.failures)-1)), float64(b.MaxDelay))
	wait *= 1 + min(max(b.Jitter, 0), 1)*(2*rand.Float64()-1)
	return min(time.Duration(wait), b.MaxDelay), true
}
