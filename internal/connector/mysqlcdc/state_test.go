package mysqlcdc

import (
	"bytes"
	"encoding/json"
	"testing"
)

func TestStoredStateKeepsItsForm(t *testing.T) {
	const stored = `{"file":"binlog.000002","offset":330,"created":1700000000,"gtids":"0-1-7","rows":5,"server":"1","byGTID":true,` +
		`"start":{"file":"binlog.000002","offset":900},"notBefore":1000,"unsettled":{"place":{"file":"binlog.000002","offset":4},"table":0,"key":"AAAAATE="},` +
		`"prepared":["X'78',X'',1"],"wrote":"db.t","shapes":[{"columns":["id","v"],"key":["id"],"order":";","types":{"id":"int"},"hidden":1}],` +
		`"tables":[{"database":"db","name":"t","shape":0,"unmet":true}]}`
	var s state
	if err := json.Unmarshal([]byte(stored), &s); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(s); !bytes.Equal(again, []byte(stored)) {
		t.Errorf("it is now stored as %s", again)
	}
}

func TestSignatures(t *testing.T) {
	for want, c := range map[string]column{
		"int unsigned":         {kind: "int", definition: "int(10) unsigned zerofill"},
		"varchar(9) utf8":      {kind: "varchar", definition: "varchar(9)", charset: "utf8mb3"},
		"datetime(3) not null": {kind: "datetime", definition: "datetime(3)"},
	} {
		if got := c.signature(); got != want {
			t.Errorf("the stored signature of %s is now %s", want, got)
		}
	}
	for change, want := range map[[2]string]bool{
		{"varchar(9) gbk", "mediumtext gbk"}:  true,
		{"blob", "longblob"}:                  true,
		{"enum('a')", "enum('a','b')"}:        true,
		{"enum('a')", "enum('b','a')"}:        false,
		{"varchar(9) gbk", "varchar(8) gbk"}:  false,
		{"varchar(9) gbk", "varchar(9) utf8"}: false,
		{"varchar(9) gbk", "char(9) gbk"}:     false,
		{"int", "int unsigned"}:               false,
	} {
		if keepsValues(change[0], change[1]) != want {
			t.Errorf("keepsValues%q is not %v", change, want)
		}
	}
}
