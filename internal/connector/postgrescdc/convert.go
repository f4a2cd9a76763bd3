package postgrescdc

import (
	"time"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// newConverter returns the converter of a column's text to a declared type.
func newConverter(c *column, to types.Type, zone *time.Location) (capture.Converter, error) {
	convert, err := database.PostgreSQL.NewParser(database.PostgreSQL.NewColumn(c.name, c.plain), to, zone)
	if c.base != "money" || !to.IsNumeric() {
		return convert, err
	}
	var number []byte
	return func(v *vector.Vector, cell []byte) error {
		number = number[:0]
		for _, b := range cell {
			if b != '$' && b != ',' {
				number = append(number, b)
			}
		}
		return convert(v, number)
	}, err
}
