package spi

import (
	"errors"
	"math"
	"time"

	"github.com/weir-sql/weir/internal/option"
)

// CacheKind is how a lookup join remembers a table.
type CacheKind string

// The kinds.
const (
	NoCache      CacheKind = "NONE"
	PartialCache CacheKind = "PARTIAL"
	FullCache    CacheKind = "FULL"
)

// LookupTuning is what a table's options say of the joins that look it up.
type LookupTuning struct {
	Cache CacheKind
	// MaxKeys, AfterWrite and AfterAccess bound a partial cache, unless they are 0.
	MaxKeys                 int
	AfterWrite, AfterAccess time.Duration
	CacheMisses             bool
	Reload                  Reload
	// KeysPerRequest and Concurrency are for each subtask.
	KeysPerRequest, Concurrency int
}

// Reload says when a full cache is loaded again.
type Reload struct {
	// Every is 0 for never. FromStart counts it from the start of the last load, not its end.
	Every     time.Duration
	FromStart bool
	// At, unless zero, has the time of day and the zone. Every is then whole days.
	At time.Time
}

// Next returns when the load after one is due.
func (r Reload) Next(began, ended time.Time, first bool) time.Time {
	switch {
	case !r.At.IsZero():
		year, month, day := ended.In(r.At.Location()).Date()
		next := time.Date(year, month, day, r.At.Hour(), r.At.Minute(), r.At.Second(), 0, r.At.Location())
		if next.After(ended) {
			next = next.AddDate(0, 0, -1)
		}
		if first {
			return next.AddDate(0, 0, 1)
		}
		return next.AddDate(0, 0, int(r.Every/oneDay))
	case r.FromStart:
		return began.Add(r.Every)
	}
	return ended.Add(r.Every)
}

const oneDay = 24 * time.Hour

const (
	keyCache       = "lookup.cache"
	keyMaxRows     = "lookup.partial-cache.max-rows"
	keyAfterWrite  = "lookup.partial-cache.expire-after-write"
	keyAfterAccess = "lookup.partial-cache.expire-after-access"
	keyMissing     = "lookup.partial-cache.cache-missing-key"
	keyStrategy    = "lookup.full-cache.reload-strategy"
	keyInterval    = "lookup.full-cache.periodic-reload.interval"
	keySchedule    = "lookup.full-cache.periodic-reload.schedule-mode"
	keyTimeOfDay   = "lookup.full-cache.timed-reload.iso-time"
	keyDays        = "lookup.full-cache.timed-reload.interval-in-days"
	keyBatchSize   = "lookup.batch-size"
	keyConcurrency = "lookup.concurrency"

	oldMaxRows, oldTTL, oldMissing                       = "lookup.cache.max-rows", "lookup.cache.ttl", "lookup.cache.caching-missing-key"
	aliCache, aliSize, aliMillis, aliEmpty               = "cache", "cacheSize", "cacheTTLMs", "cacheEmpty"
	hiveTTL                                              = "lookup.join.cache.ttl"
	shortestReload                         time.Duration = 100 * time.Millisecond
)

// LookupOptions declares the options of every table that can be looked up.
var LookupOptions = []option.Option{
	{Key: keyCache, Kind: option.Choice, Choices: []string{string(NoCache), string(PartialCache), string(FullCache)},
		Doc: "PARTIAL keeps the keys that were used last, in each subtask. FULL keeps the whole table, once. By default NONE, or FULL for files."},
	{Key: keyMaxRows, Kind: option.Int, Min: 1, Max: math.MaxInt32, Doc: "The most keys in a partial cache."},
	{Key: keyAfterWrite, Kind: option.Duration, Doc: "How long a partial cache believes an answer."},
	{Key: keyAfterAccess, Kind: option.Duration, Doc: "How long a partial cache keeps a key that is not used."},
	{Key: keyMissing, Kind: option.Bool, Default: "true", Doc: "Whether a partial cache remembers that a key has no rows."},
	{Key: keyStrategy, Kind: option.Choice, Choices: []string{"PERIODIC", "TIMED"}, Default: "PERIODIC", Doc: "Whether a full cache is reloaded at an interval, or at a time of day."},
	{Key: keyInterval, Kind: option.Duration, Doc: "The time between the loads of a full cache. Without it there is one load."},
	{Key: keySchedule, Kind: option.Choice, Choices: []string{"FIXED_DELAY", "FIXED_RATE"}, Default: "FIXED_DELAY", Doc: "Whether that time counts from the end of a load, or from its start."},
	{Key: keyTimeOfDay, Check: func(text string) error { _, err := parseTimeOfDay(text, time.UTC); return err },
		Doc: "The time of a TIMED reload, as 03:30 in the script's time zone or as 03:30+08:00."},
	{Key: keyDays, Kind: option.Int, Default: "1", Min: 1, Max: 3650, Doc: "The days between TIMED reloads."},
	{Key: keyBatchSize, Kind: option.Int, Default: "500", Min: 1, Max: 10_000, Doc: "The most keys in one request. Not in Flink."},
	{Key: keyConcurrency, Kind: option.Int, Default: "4", Min: 1, Max: 256, Doc: "The most requests that a subtask has under way. Not in Flink."},
	{Key: "lookup.max-retries", Kind: option.Int, Ignored: true, Doc: "A server that has gone is waited for as long as 'weir.outage-timeout' says."},

	{Key: aliCache, Kind: option.Choice, Choices: []string{"None", "LRU", "ALL"}, Doc: "Alibaba Cloud's name for lookup.cache."},
	{Key: aliSize, Kind: option.Int, Default: "10000", Min: 1, Max: math.MaxInt32, Doc: "With LRU, the most keys."},
	{Key: aliMillis, Kind: option.Int, Doc: "In milliseconds: with LRU, how long an answer is believed; with ALL, the time between loads."},
	{Key: aliEmpty, Kind: option.Bool, Doc: "Alibaba Cloud's name for " + keyMissing + "."},
	{Key: oldMaxRows, Kind: option.Int, Min: -1, Max: math.MaxInt32, Doc: "The older name of " + keyMaxRows + ". It turns the cache on."},
	{Key: oldTTL, Kind: option.Duration, Default: "10 s", Doc: "With " + oldMaxRows + ", how long an answer is believed."},
	{Key: oldMissing, Kind: option.Bool, Doc: "The older name of " + keyMissing + "."},
	{Key: hiveTTL, Kind: option.Duration, Doc: "Hive tables' name for " + keyInterval + "."},
}

func parseTimeOfDay(text string, zone *time.Location) (time.Time, error) {
	for _, layout := range []string{"15:04", "15:04:05", "15:04Z07:00", "15:04:05Z07:00"} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("expected a time such as 03:30 or 03:30+08:00")
}

// LookupTuning reads a table's LookupOptions.
func (c *Connector) LookupTuning(table *Table) (LookupTuning, error) {
	v := table.Options
	t := LookupTuning{
		Cache: NoCache, MaxKeys: int(v.Int(keyMaxRows)), AfterWrite: v.Duration(keyAfterWrite), AfterAccess: v.Duration(keyAfterAccess),
		CacheMisses: v.Bool(keyMissing), KeysPerRequest: int(v.Int(keyBatchSize)), Concurrency: int(v.Int(keyConcurrency)),
		Reload: Reload{Every: max(v.Duration(keyInterval), v.Duration(hiveTTL)), FromStart: v.Text(keySchedule) == "FIXED_RATE"},
	}
	for _, key := range []string{oldMissing, aliEmpty} {
		if v.Has(key) {
			t.CacheMisses = v.Bool(key)
		}
	}
	chosenBy, millis := keyCache, time.Duration(min(v.Int(aliMillis), math.MaxInt64/int64(time.Millisecond)))*time.Millisecond
	switch {
	case v.Has(keyCache) && v.Has(aliCache):
		return t, v.Errorf(aliCache, "'%s' and '%s' say the same thing, so a table can have only one", aliCache, keyCache)
	case v.Has(keyCache):
		t.Cache = CacheKind(v.Text(keyCache))
	case v.Text(aliCache) == "LRU":
		chosenBy, t.Cache, t.MaxKeys, t.AfterWrite = aliCache, PartialCache, int(v.Int(aliSize)), millis
	case v.Text(aliCache) == "ALL":
		chosenBy, t.Cache, t.Reload.Every = aliCache, FullCache, millis
	case v.Has(aliCache):
		chosenBy = aliCache
	case v.Int(oldMaxRows) > 0:
		chosenBy, t.Cache, t.MaxKeys, t.AfterWrite = oldMaxRows, PartialCache, int(v.Int(oldMaxRows)), v.Duration(oldTTL)
	case c.NewLookup == nil:
		t.Cache = FullCache
	}
	if t.Reload.Every > 0 {
		t.Reload.Every = max(t.Reload.Every, shortestReload)
	}
	if v.Text(keyStrategy) == "TIMED" {
		if !v.Has(keyTimeOfDay) {
			return t, v.Errorf(keyStrategy, "a TIMED reload needs '%s'", keyTimeOfDay)
		}
		t.Reload.Every = time.Duration(v.Int(keyDays)) * oneDay
		t.Reload.At, _ = parseTimeOfDay(v.Text(keyTimeOfDay), table.Zone)
	}
	switch {
	case t.Cache == FullCache && !c.Loadable:
		return t, v.Errorf(chosenBy, "a table of the %s connector cannot be cached whole", c.Name).WithHint("use '%s' = 'PARTIAL'", keyCache)
	case t.Cache != FullCache && c.NewLookup == nil:
		return t, v.Errorf(chosenBy, "the %s connector cannot find rows by key, so its tables are cached whole", c.Name).WithHint("use '%s' = 'FULL'", keyCache)
	case t.Cache == PartialCache && t.MaxKeys == 0 && t.AfterWrite == 0 && t.AfterAccess == 0:
		return t, v.Errorf(chosenBy, "a partial cache needs a bound").WithHint("set '%s' or '%s'", keyMaxRows, keyAfterWrite)
	}
	return t, nil
}
