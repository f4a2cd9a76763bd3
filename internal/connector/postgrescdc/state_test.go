package postgrescdc

import (
	"encoding/json"
	"testing"
)

func TestStoredStateKeepsItsForm(t *testing.T) {
	const stored = `{"system":"7300","publication":"weir_s","lsn":26000000,"changes":3,"unsettled":[740],` +
		`"tables":[{"id":16384,"schema":"public","name":"t","key":["id"],"types":{"id":"1 integer","v":"2 text"},"late":["v"]}]}`
	s, err := parseState([]byte(stored))
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(s); string(again) != stored {
		t.Errorf("it is now stored as %s", again)
	}
}
