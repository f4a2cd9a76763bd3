package setting

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weir-sql/weir/internal/option"
)

// BadRecords says what becomes of a record that cannot be decoded, evaluated or written.
type BadRecords struct {
	Policy Policy
	// Table names the dead-letter table.
	Table option.Entry
	// Budget is the most that are passed over within any Period.
	Budget int
	Period time.Duration
	// Skip has the offsets, by TOPIC-PARTITION, that are not read at all.
	Skip map[string][]int64
}

// Policy is a value of weir.bad-records.policy.
type Policy string

// The policies.
const (
	Fail       Policy = "fail"
	Skip       Policy = "skip"
	DeadLetter Policy = "dead-letter"
)

// The keys that messages point to.
const (
	SkipRecordsKey = "weir.bad-records.skip"
	BudgetKey      = "weir.bad-records.budget"
)

const (
	keyBadPolicy = "weir.bad-records.policy"
	keyBadTable  = "weir.bad-records.table"
	keyBadPeriod = "weir.bad-records.budget-period"
)

var badRecordOptions = []option.Option{
	{Key: keyBadPolicy, Kind: option.Choice, Choices: []string{string(Fail), string(Skip), string(DeadLetter)}, Default: string(Fail),
		Doc: "What becomes of a record that cannot be decoded, evaluated or written. A query that only prints takes dead-letter for skip. Flink ignores it."},
	{Key: keyBadTable, Doc: "The table that dead-letter writes to."},
	{Key: BudgetKey, Kind: option.Int, Default: "1000", Min: 1, Max: math.MaxInt32, Doc: "The job fails after all if more records than this are bad within one period."},
	{Key: keyBadPeriod, Kind: option.Duration, Default: "1 h", Doc: "The period of the budget."},
	{Key: SkipRecordsKey, Check: func(list string) error { _, err := parseRecords(list); return err },
		Doc: "Kafka records to pass over, whatever the policy, as TOPIC-PARTITION@OFFSET with commas between."},
}

var recordName = regexp.MustCompile(`^(.+-\d+)@(\d{1,18})$`)

func parseRecords(list string) (map[string][]int64, error) {
	records := map[string][]int64{}
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",; \t\r\n", r) }) {
		parts := recordName.FindStringSubmatch(name)
		if parts == nil {
			return nil, errors.New("expected TOPIC-PARTITION@OFFSET, as in orders-3@1742")
		}
		offset, _ := strconv.ParseInt(parts[2], 10, 64)
		records[parts[1]] = append(records[parts[1]], offset)
	}
	return records, nil
}

func readBadRecords(v option.Values) BadRecords {
	b := BadRecords{Policy: Policy(v.Text(keyBadPolicy)), Budget: int(v.Int(BudgetKey)), Period: v.Duration(keyBadPeriod)}
	b.Table, _ = v.Entry(keyBadTable)
	b.Skip, _ = parseRecords(v.Text(SkipRecordsKey)) // checked when it was set
	return b
}
