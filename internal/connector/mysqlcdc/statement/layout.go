package statement

import (
	"slices"
	"strings"
)

// Index finds a column, in any case, or returns -1.
func Index(columns []string, name string) int {
	return slices.IndexFunc(columns, func(c string) bool { return strings.EqualFold(c, name) })
}

// Rearrange returns the columns that a table has after the effects of one ALTER TABLE.
// As in the server, drops and renames all refer to the old names, and places to the new ones.
func Rearrange(old []string, effects []Effect) (columns []string) {
	for _, name := range old {
		i := slices.IndexFunc(effects, func(e Effect) bool {
			return (e.Action == DropColumn || e.Action == ChangeColumn) && strings.EqualFold(e.Column, name)
		})
		if i < 0 {
			columns = append(columns, name)
		} else if effects[i].Action == ChangeColumn {
			columns = append(columns, effects[i].NewName)
		}
	}
	for _, e := range effects {
		name := e.Column
		if e.Action == ChangeColumn {
			name = e.NewName
		}
		at := Index(columns, name)
		adds := e.Action == AddColumn && (at < 0 || !e.Optional)
		moves := e.Action == ChangeColumn && at >= 0 && e.Place != Place{}
		if !adds && !moves {
			continue
		}
		if at >= 0 {
			columns = slices.Delete(columns, at, at+1)
		}
		to := len(columns)
		if after := Index(columns, e.Place.After); e.Place.First || after >= 0 {
			to = after + 1
		}
		columns = slices.Insert(columns, to, name)
	}
	return columns
}
