package cdc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weir-sql/weir/test/servers"
	"github.com/weir-sql/weir/test/weirtest"
)

// Writers never touch rows whose ids divide by ten, so the result shows how far both snapshots have got.
func TestJoinOfTwoServersIntoATable(t *testing.T) {
	const rows = 3000
	orders, customers := mysql(t), postgres(t)
	orders.create("orders", "id INT PRIMARY KEY, customer INT, amount INT")
	customers.create("customers", "id INT PRIMARY KEY, city TEXT")
	var values []string
	for id := range rows {
		values = append(values, fmt.Sprintf("(%d, %[1]d, 0)", id))
	}
	orders.exec("INSERT INTO orders VALUES " + strings.Join(values, ", "))
	customers.exec(fmt.Sprintf("INSERT INTO customers SELECT n, '上海' FROM generate_series(0, %d) AS n", rows-1),
		"CREATE TABLE joined (id INT PRIMARY KEY, city TEXT, amount INT)")

	id := func(r *rand.Rand) int { return 10*r.IntN(rows/10) + 1 + r.IntN(9) }
	stopOrders := orders.write(1, func(r *rand.Rand) string {
		return []string{
			fmt.Sprintf("REPLACE INTO orders VALUES (%d, %d, 1)", id(r), id(r)),
			fmt.Sprintf("UPDATE orders SET amount = amount + 1, customer = %d WHERE id = %d", id(r), id(r)),
			fmt.Sprintf("UPDATE orders SET id = %d WHERE id = %d", id(r), id(r)),
			fmt.Sprintf("DELETE FROM orders WHERE id = %d", id(r)),
		}[r.IntN(4)]
	})
	stopCustomers := customers.write(2, func(r *rand.Rand) string {
		if r.IntN(4) == 0 {
			return fmt.Sprintf("DELETE FROM customers WHERE id = %d", id(r))
		}
		return fmt.Sprintf("INSERT INTO customers VALUES (%d, '城%d') ON CONFLICT (id) DO UPDATE SET city = excluded.city", id(r), r.IntN(1000))
	})

	var q query
	dir := t.TempDir()
	restart := func(rate int) {
		if q.Process != nil {
			q.Kill()
		}
		options := []string{"scan.incremental.snapshot.chunk.size=50", fmt.Sprint("scan.rate-limit=", rate)}
		q = orders.start(orders.declare("orders", "id INT PRIMARY KEY NOT ENFORCED, customer INT, amount INT", options...)+
			customers.declare("customers", "id INT PRIMARY KEY NOT ENFORCED, city STRING", options...)+
			fmt.Sprintf(`CREATE TABLE joined (id INT PRIMARY KEY NOT ENFORCED, city STRING, amount INT)
				WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://%s/%s', 'table-name' = 'joined', 'username' = '%s', 'password' = '%s');
				INSERT INTO joined SELECT o.id, c.city, o.amount FROM orders o JOIN customers c ON o.customer = c.id;`,
				customers.server.Address(), customers.name, servers.User, servers.Password), "--state", dir)
	}
	untouched := func() int { return len(customers.rows("SELECT id FROM joined WHERE id % 10 = 0")) }
	restart(600)
	for range 3 {
		before := untouched()
		q.Until("the snapshots have gone on", func() bool { return untouched() > before+15 })
		if restart(600); untouched() == rows/10 {
			t.Fatal("the kill came after the snapshots")
		}
	}
	restart(0)
	q.Until("the snapshots are over", func() bool { return untouched() == rows/10 })
	kills := 3
	if weirtest.Full() {
		kills = 20
	}
	for kill := 1; kill <= kills; kill++ {
		orders.exec(fmt.Sprintf("UPDATE orders SET amount = %d WHERE id = 0", kill))
		customers.exec(fmt.Sprintf("UPDATE customers SET city = '%d' WHERE id = 0", kill))
		passed := "confirmed_flush_lsn >= '" + customers.rows("SELECT pg_current_wal_lsn()::text")[0] + "'"
		q.Until("both logs have been read, and a checkpoint taken", func() bool {
			return slices.Equal(customers.rows("SELECT city, amount FROM joined WHERE id = 0"), []string{fmt.Sprint(kill, "|", kill)}) && customers.slots(passed)[0] == "true"
		})
		restart(0)
	}
	stopOrders()
	stopCustomers()

	final := orders.rows("SELECT CONCAT('(', id, ', ', customer, ', ', amount, ')') FROM orders")
	want := customers.rows("SELECT o.id, c.city, o.amount FROM (VALUES " + strings.Join(final, ", ") + ") AS o (id, customer, amount) JOIN customers c ON o.customer = c.id")
	orders.exec("INSERT INTO orders VALUES (-1, -1, 0)")
	customers.exec("INSERT INTO customers VALUES (-1, 'last')")
	q.Until("both logs have been read to their ends", func() bool { return len(customers.rows("SELECT id FROM joined WHERE id = -1")) > 0 })
	if outcome := q.Stop(); outcome.Status != 0 {
		t.Fatal(outcome.Stderr)
	}
	weirtest.Equal(t, customers.rows("SELECT * FROM joined WHERE id >= 0"), want...)
}
