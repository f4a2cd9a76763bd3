package jdbc

import (
	"testing"

	"github.com/weir-sql/weir/internal/connector/database"
)

func TestStoredPositionsKeepTheirMeaning(t *testing.T) {
	keyed := order{database.MySQL, []database.Column{database.MySQL.NewColumn("a", "varchar(9)"), database.MySQL.NewColumn("b", "bigint")}}
	const byKey, byCount = `{"version":1,"key":["a","b"],"after":["eCc=","Nw=="]}`, `{"version":1,"rows":3,"sum":18446744073709551615}`
	at, err := keyed.resume([]byte(byKey))
	if err != nil || string(at.encode()) != byKey || keyed.after(at.After) != "(`a` > 'x''' OR `a` = 'x''' AND `b` > 7)" {
		t.Errorf("%s, %v", at.encode(), err)
	}
	if at, err := (order{}).resume([]byte(byCount)); err != nil || string(at.encode()) != byCount {
		t.Errorf("%s, %v", at.encode(), err)
	}
	for _, refused := range []string{byCount, `{"version":2}`, `{"version":1,"key":["a"],"after":["eA=="]}`, "x"} {
		if _, err := keyed.resume([]byte(refused)); err == nil {
			t.Errorf("%s is accepted", refused)
		}
	}
}
