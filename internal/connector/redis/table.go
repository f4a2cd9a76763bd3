package redis

import (
	"fmt"
	"slices"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
)

// shape is how rows lie in Redis.
type shape uint8

const (
	plain     shape = iota // key, value
	oneHash                // field, value
	flatHash               // key, and a field for each other column
	hashField              // key, field, value
	sortedSet              // key, score, member
	set                    // key, member
	list                   // key, element
)

var shapes = [...]struct {
	// kind is as the command TYPE says it.
	kind, columns string
	// width is the number of columns, and member the one that tells a key's rows apart. Either may be 0 for none.
	width, member int
}{
	plain:     {"string", "a key and a value", 2, 0},
	oneHash:   {"hash", "a field and a value", 2, 0},
	flatHash:  {"hash", "a key and one or more fields", 0, 0},
	hashField: {"hash", "a key, a field and a value; for a field per column set 'flattenHash' = 'true'", 3, 1},
	sortedSet: {"zset", "a key, a score and a member", 3, 2},
	set:       {"set", "a key and a member", 2, 1},
	list:      {"list", "a key and an element", 2, 0},
}

type table struct {
	*spi.Table
	shape  shape
	prefix string
	// key and member index the columns; member may be 0 for none. values has the other columns.
	key, member int
	values      []int
}

func shapeOf(t *spi.Table, reading bool) shape {
	switch o := t.Options; {
	case o.Has(keyHashName):
		return oneHash
	case o.Text(keyMode) != "HASHMAP":
		return map[string]shape{"STRING": plain, "SORTEDSET": sortedSet, "SET": set, "LIST": list}[o.Text(keyMode)]
	// Alibaba Cloud's lookup tables are flat without saying so.
	case o.Bool(keyFlatten), reading && !o.Has(keyFlatten) && len(t.PrimaryKey) == 1:
		return flatHash
	}
	return hashField
}

func newTable(declared *spi.Table, reading bool) (*table, error) {
	o := declared.Options
	t := &table{Table: declared, shape: shapeOf(declared, reading), prefix: o.Text(keyPrefix)}
	if t.member = shapes[t.shape].member; t.prefix != "" {
		t.prefix += o.Text(keyDelimiter)
	}
	if len(t.PrimaryKey) == 1 && t.shape <= flatHash {
		t.key = t.PrimaryKey[0]
	}
	for i, c := range t.Columns {
		if c.Type.IsNested() || c.Type.IsInterval() || c.Type.Kind == types.KindVariant {
			return nil, diag.Errorf(diag.Unsupported, t.Span, "column %s is %s, which Redis does not hold", diag.Quote(c.Name), c.Type.Name()).WithHint("convert it with JSON_STRING")
		}
		if !slices.Contains(t.identity(), i) {
			t.values = append(t.values, i)
		}
	}
	switch width := shapes[t.shape].width; {
	case !o.Has(keyHost) && !o.Has(keyHosts):
		return nil, diag.Errorf(diag.InvalidOption, t.Span, "the redis connector needs the option '%s'", keyHost)
	case len(t.addresses()) > 1 && !o.Bool(keyCluster):
		return nil, o.Errorf(keyHosts, "several hosts need '%s' = 'true'", keyCluster)
	case o.Bool(keyCluster) && o.Int(keyDatabase) != 0:
		return nil, o.Errorf(keyDatabase, "a cluster has only database 0")
	case t.shape == oneHash && (o.Bool(keyFlatten) || !slices.Contains([]string{"STRING", "HASHMAP"}, o.Text(keyMode))):
		return nil, o.Errorf(keyHashName, "'%s' is for a hash with one field for each row", keyHashName)
	case len(t.Columns) < 2 || width > 0 && len(t.Columns) != width:
		return nil, diag.Errorf(diag.InvalidTable, t.Span, "the columns of %s must be %s", diag.Quote(t.Name), shapes[t.shape].columns)
	case t.shape <= flatHash && len(t.PrimaryKey) > 1:
		return nil, diag.Errorf(diag.InvalidTable, t.Span, "the primary key of %s must be the one column that is the key in Redis", diag.Quote(t.Name)).WithHint("join its parts with CONCAT_WS")
	case reading && t.shape >= set:
		return nil, o.Errorf(keyMode, "a %s can be written, but not read", o.Text(keyMode))
	}
	return t, nil
}

// identity returns the columns that tell one row in Redis from another.
func (t *table) identity() []int {
	if t.member > 0 {
		return []int{t.key, t.member}
	}
	return []int{t.key}
}

// keyOf returns the key in Redis for a value of the key column.
func (t *table) keyOf(value string) string {
	if t.shape == oneHash {
		value = t.Options.Text(keyHashName)
	}
	return t.prefix + value
}

func (t *table) location() string {
	return fmt.Sprintf("%s/%d/%s", t.addresses()[0], t.Options.Int(keyDatabase), t.keyOf("*"))
}

func (t *table) wrongType(key string) error {
	return fmt.Errorf("key %s does not hold a %s (WRONGTYPE)", diag.Quote(key), shapes[t.shape].kind)
}
