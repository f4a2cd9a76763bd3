package setting

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/spi"
)

// Recovery is the settings of state, checkpoints and restarts.
type Recovery struct {
	// StateOnDisk says that state beyond StateMemory bytes goes to disk.
	StateOnDisk bool
	StateMemory int64

	// CheckpointInterval is 0 if only a last checkpoint is taken.
	CheckpointInterval, CheckpointPause time.Duration
	Retained                            int
	// InFlight is how long the rows waiting for a task should take it, or 0 for no bound.
	InFlight    time.Duration
	RestoreFrom string

	Restart Restart
	// UndoWrites says that a restore takes back what sinks changed by key after its checkpoint.
	UndoWrites bool
	// Patience is how long a connector waits for a server that has gone away.
	Patience time.Duration
}

// Restart says whether and when a failed job is tried again.
type Restart struct {
	Strategy RestartStrategy
	// Attempts is the most restarts: in all for FixedDelay, within Period for FailureRate, and
	// for ExponentialDelay since the job last ran for Period.
	Attempts int
	Period   time.Duration
	// Each delay is Multiplier times the last, up to MaxDelay, and varies by the share Jitter.
	Delay, MaxDelay    time.Duration
	Multiplier, Jitter float64
}

// RestartStrategy is a value of restart-strategy.type.
type RestartStrategy string

// The strategies.
const (
	// AutoRestart is ExponentialDelay, but only with a state folder and for failures of outside systems.
	AutoRestart      RestartStrategy = "auto"
	NoRestart        RestartStrategy = "none"
	FixedDelay       RestartStrategy = "fixed-delay"
	FailureRate      RestartStrategy = "failure-rate"
	ExponentialDelay RestartStrategy = "exponential-delay"
)

const (
	keyBackend         = "state.backend.type"
	keyStateMemory     = "weir.state-memory"
	keyInterval        = "execution.checkpointing.interval"
	keyPause           = "execution.checkpointing.min-pause"
	keyRetained        = "execution.checkpointing.num-retained"
	keyRestoreFrom     = "execution.state-recovery.path"
	keyDebloat         = "taskmanager.network.memory.buffer-debloat.enabled"
	keyDebloatTarget   = "taskmanager.network.memory.buffer-debloat.target"
	keyPatience        = "weir.outage-timeout"
	keyRestartType     = "restart-strategy.type"
	keyFixedAttempts   = "restart-strategy.fixed-delay.attempts"
	keyFixedDelay      = "restart-strategy.fixed-delay.delay"
	keyRateFailures    = "restart-strategy.failure-rate.max-failures-per-interval"
	keyRateInterval    = "restart-strategy.failure-rate.failure-rate-interval"
	keyRateDelay       = "restart-strategy.failure-rate.delay"
	keyBackoffFirst    = "restart-strategy.exponential-delay.initial-backoff"
	keyBackoffLongest  = "restart-strategy.exponential-delay.max-backoff"
	keyBackoffFactor   = "restart-strategy.exponential-delay.backoff-multiplier"
	keyBackoffJitter   = "restart-strategy.exponential-delay.jitter-factor"
	keyBackoffReset    = "restart-strategy.exponential-delay.reset-backoff-threshold"
	keyBackoffAttempts = "restart-strategy.exponential-delay.attempts-before-reset-backoff"
)

var recoveryOptions = []option.Option{
	{Key: keyBackend, Kind: option.Choice, Choices: []string{"hashmap", "disk", "rocksdb", "forst", "filesystem"}, Default: "hashmap",
		Doc: "Where state is kept: hashmap (or filesystem) in memory; disk (or rocksdb, or forst) on disk beyond a budget of memory."},
	{Key: keyStateMemory, Kind: option.Size, Default: "256 mb", Min: 1 << 10, Doc: "The memory that the disk backend may use, for the whole job. Flink ignores it."},
	{Key: keyInterval, Kind: option.Duration, Default: "10 s",
		Doc: "The time from the start of one checkpoint to that of the next; with 0 there is only a last one. Without a state folder, how often an endless job publishes its output."},
	{Key: keyPause, Kind: option.Duration, Default: "0 ms", Doc: "The least time from the end of one checkpoint to the start of the next."},
	{Key: keyRetained, Kind: option.Int, Default: "2", Min: 1, Max: 1000, Doc: "How many checkpoints are kept."},
	{Key: keyRestoreFrom, Doc: "A savepoint to start from, like --from."},
	{Key: keyDebloat, Kind: option.Bool, Default: "true",
		Doc: "Whether batches shrink under backpressure, so that checkpoints get through."},
	{Key: keyDebloatTarget, Kind: option.Duration, Default: "500 ms", Doc: "How long the rows waiting for a task should take it, under backpressure."},

	{Key: spi.UndoSetting, Kind: option.Bool, Default: "true",
		Doc: "Whether a restore first takes back what a job that can delete rows wrote to a database or to Redis after the checkpoint. It costs a read before each write. Flink ignores it."},
	{Key: keyPatience, Kind: option.Duration, Default: "15 min",
		Doc: "How long a running job waits for a server that has gone away, before it fails. Flink ignores it."},
	{Key: keyRestartType, Kind: option.Choice, Default: string(AutoRestart),
		Choices: []string{"auto", "none", "off", "disable", "fixed-delay", "fixeddelay", "failure-rate", "failurerate", "exponential-delay", "exponentialdelay"},
		Doc:     "When a failed job is tried again. auto is exponential-delay, but only with a state folder and for failures of outside systems."},
	{Key: keyFixedAttempts, Kind: option.Int, Default: "1", Max: math.MaxInt32, Doc: "The most restarts with fixed-delay."},
	{Key: keyFixedDelay, Kind: option.Duration, Default: "1 s", Doc: "The wait before each restart with fixed-delay."},
	{Key: keyRateFailures, Kind: option.Int, Default: "1", Max: math.MaxInt32, Doc: "The most restarts within one interval with failure-rate."},
	{Key: keyRateInterval, Kind: option.Duration, Default: "1 min", Doc: "The time over which failure-rate counts restarts."},
	{Key: keyRateDelay, Kind: option.Duration, Default: "1 s", Doc: "The wait before each restart with failure-rate."},
	{Key: keyBackoffFirst, Kind: option.Duration, Default: "1 s", Doc: "The wait before the first restart with exponential-delay."},
	{Key: keyBackoffLongest, Kind: option.Duration, Default: "1 min", Doc: "The longest wait with exponential-delay."},
	{Key: keyBackoffFactor, Kind: option.Float, Default: "1.5", Doc: "How many times longer each wait of exponential-delay is than the last."},
	{Key: keyBackoffJitter, Kind: option.Float, Default: "0.1", Doc: "The share by which a wait of exponential-delay varies at random."},
	{Key: keyBackoffReset, Kind: option.Duration, Default: "1 h", Doc: "How long the job must run for the waits of exponential-delay to start over."},
	{Key: keyBackoffAttempts, Kind: option.Int, Default: "10", Max: math.MaxInt32, Doc: "The most restarts until the waits start over. Flink has no limit by default."},
}

func readRecovery(v option.Values) Recovery {
	r := Recovery{
		StateOnDisk: !slices.Contains([]string{"hashmap", "filesystem"}, v.Text(keyBackend)), StateMemory: v.Size(keyStateMemory),
		CheckpointInterval: v.Duration(keyInterval), CheckpointPause: v.Duration(keyPause), Retained: int(v.Int(keyRetained)),
		RestoreFrom: strings.TrimPrefix(v.Text(keyRestoreFrom), "file://"), Restart: readRestart(v), Patience: v.Duration(keyPatience), UndoWrites: v.Bool(spi.UndoSetting),
	}
	if v.Bool(keyDebloat) {
		r.InFlight = v.Duration(keyDebloatTarget)
	}
	return r
}

func readRestart(v option.Values) Restart {
	strategy := ExponentialDelay
	switch strings.ReplaceAll(v.Text(keyRestartType), "-", "") {
	case "none", "off", "disable":
		return Restart{Strategy: NoRestart}
	case "fixeddelay":
		return Restart{Strategy: FixedDelay, Attempts: int(v.Int(keyFixedAttempts)), Delay: v.Duration(keyFixedDelay)}
	case "failurerate":
		return Restart{Strategy: FailureRate, Attempts: int(v.Int(keyRateFailures)), Period: v.Duration(keyRateInterval), Delay: v.Duration(keyRateDelay)}
	case "auto":
		strategy = AutoRestart
	}
	return Restart{
		Strategy: strategy, Attempts: int(v.Int(keyBackoffAttempts)), Period: v.Duration(keyBackoffReset),
		Delay: v.Duration(keyBackoffFirst), MaxDelay: v.Duration(keyBackoffLongest),
		Multiplier: v.Float(keyBackoffFactor), Jitter: v.Float(keyBackoffJitter),
	}
}
