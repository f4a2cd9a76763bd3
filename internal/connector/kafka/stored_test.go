package kafka

import (
	"encoding/hex"
	"testing"

	"github.com/weir-sql/weir/internal/spi"
)

// What earlier versions stored must stay readable.
func TestStoredForms(t *testing.T) {
	stored, _ := hex.DecodeString("000000000000002a" + "01" + "ffffffffffffffff" + "07000000000000000000000000000009")
	want := position{next: 42, stop: endless, topicID: [16]byte{7, 15: 9}}
	if got, err := positionOf(spi.Split{ID: "a-b-3", Position: stored}); err != nil || got != want || string(want.append(nil)) != string(stored) {
		t.Errorf("got %v, %v", got, err)
	}
	all, err := readTransactions([][]byte{[]byte(`{"version":1,"prefix":"weir-x-","parallelism":2,"id":"weir-x-1-0","producer":5,"epoch":6,"records":7,"topic":"t","partition":8,"offset":9}`)})
	if err != nil || all[0] != (transaction{1, "weir-x-", 2, "weir-x-1-0", 5, 6, 7, "t", 8, 9}) {
		t.Errorf("got %v, %v", all, err)
	}
}
