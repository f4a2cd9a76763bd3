// Package statement reads, from a statement in MySQL's binary log, what it does to tables and
// to the names and order of their columns. The server has already accepted the statement.
package statement

import "strings"

// Name is a table's.
type Name struct{ Database, Table string }

func (n Name) String() string { return n.Database + "." + n.Table }

// Action is what a statement does.
type Action uint8

// The actions.
const (
	CreateTable  Action = iota + 1 // with Columns, if the statement lists them
	DropTable                      // also the first half of CREATE OR REPLACE
	DropDatabase                   // Table names only the database
	RenameTable                    // to Target
	ReplaceRows                    // without logging them; Text says how
	WriteRows                      // logged as a statement; the table may only be mentioned
	AddColumn                      // at Place
	DropColumn
	ChangeColumn   // to the name NewName and perhaps another type, at Place
	ConvertColumns // all of them, to another character set
)

// Effect is one thing that a statement does to one table.
type Effect struct {
	Action          Action
	Table, Target   Name
	Column, NewName string
	Columns         []string
	Place           Place
	// Optional says that the column is added only if it is missing.
	Optional bool
	Text     string
}

// Place is where a column goes. The zero Place is the end for a new column, and where it is for another.
type Place struct {
	First bool
	After string
}

// Parse returns the effects, in order, of a statement that ran in a database.
func Parse(text, database string) (effects []Effect) {
	t := tokenize(text)
	if t.accept("SET", "STATEMENT") {
		for len(t) > 0 && !t.accept("FOR") {
			t.next()
		}
	}
	switch {
	case t.accept("ALTER"):
		if t.skip("ONLINE", "IGNORE"); t.accept("TABLE") {
			return parseAlter(t, database)
		}
	case t.accept("CREATE"):
		return parseCreate(t, database)
	case t.accept("DROP", "DATABASE") || t.accept("DROP", "SCHEMA"):
		t.accept("IF", "EXISTS")
		return []Effect{{Action: DropDatabase, Table: Name{Database: t.next()}}}
	case t.accept("DROP", "TABLE") || t.accept("DROP", "TABLES"):
		t.accept("IF", "EXISTS")
		for _, part := range t.split() {
			effects = append(effects, Effect{Action: DropTable, Table: part.table(database)})
		}
	case t.accept("RENAME", "TABLE") || t.accept("RENAME", "TABLES"):
		t.accept("IF", "EXISTS")
		for _, part := range t.split() {
			from := part.table(database)
			part.skipWait()
			part.accept("TO")
			effects = append(effects, Effect{Action: RenameTable, Table: from, Target: part.table(database)})
		}
	case t.accept("TRUNCATE"):
		t.accept("TABLE")
		return []Effect{{Action: ReplaceRows, Table: t.table(database), Text: "TRUNCATE"}}
	case t.at("INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH"):
		return parseWrite(t, database)
	}
	return effects
}

func (t *tokens) skipWait() {
	if t.skip("NOWAIT"); t.accept("WAIT") {
		t.next()
	}
}

// parseWrite gives every name before the part of the statement that only reads.
func parseWrite(t tokens, database string) (effects []Effect) {
	for whole := t.at("WITH"); len(t) > 0 && (whole || !t.at("SELECT", "VALUES", "VALUE", "SET", "WHERE")); {
		if t[0].quote == '\'' {
			t.next()
			continue
		}
		effects = append(effects, Effect{Action: WriteRows, Table: t.table(database)})
	}
	return effects
}

// atColumn tells a column from an index, a constraint and the like.
func (t tokens) atColumn() bool {
	return len(t) > 0 && !t.at("INDEX", "KEY", "PRIMARY", "UNIQUE", "FULLTEXT", "SPATIAL", "FOREIGN", "CONSTRAINT", "CHECK", "PARTITION", "LIKE") &&
		!t.begins("PERIOD", "FOR") && !t.begins("SYSTEM", "VERSIONING") && !t.begins("VECTOR", "INDEX") && !t.begins("VECTOR", "KEY")
}

func (t tokens) begins(sequence ...string) bool { return t.accept(sequence...) }

func parseCreate(t tokens, database string) (effects []Effect) {
	replace := t.accept("OR", "REPLACE")
	if !t.accept("TABLE") {
		return nil
	}
	t.accept("IF", "NOT", "EXISTS")
	create := Effect{Action: CreateTable, Table: t.table(database)}
	if replace {
		effects = append(effects, Effect{Action: DropTable, Table: create.Table})
	}
	if t.accept("(") {
		for _, part := range t.split() {
			if part.atColumn() {
				create.Columns = append(create.Columns, part.next())
			}
		}
	}
	return append(effects, create)
}

func parseAlter(t tokens, database string) (effects []Effect) {
	t.accept("IF", "EXISTS")
	table := t.table(database)
	t.skipWait()
	for _, clause := range t.split() {
		for _, effect := range parseClause(clause, database) {
			if effect.Table == (Name{}) {
				effect.Table = table
			}
			effects = append(effects, effect)
		}
	}
	return effects
}

func parseClause(t tokens, database string) (effects []Effect) {
	switch {
	case t.at("TRUNCATE", "DROP", "EXCHANGE", "DISCARD", "IMPORT", "CONVERT") && t[1:].at("PARTITION", "TABLESPACE") || t.begins("CONVERT", "TABLE"):
		how := "ALTER TABLE … " + strings.ToUpper(t.next()+" "+t.next())
		effects = []Effect{{Action: ReplaceRows, Text: how}}
		if t.next(); t.accept("WITH", "TABLE") {
			effects = append(effects, Effect{Action: ReplaceRows, Table: t.table(database), Text: how})
		}
	case t.accept("ADD"):
		t.accept("COLUMN")
		optional, definitions := t.accept("IF", "NOT", "EXISTS"), []tokens{t}
		if t.accept("(") {
			definitions = t.split()
		}
		for _, d := range definitions {
			if d.atColumn() {
				effects = append(effects, Effect{Action: AddColumn, Column: d.next(), Place: d.place(), Optional: optional})
			}
		}
	case t.accept("DROP"):
		t.accept("COLUMN")
		if t.accept("IF", "EXISTS"); t.atColumn() {
			return []Effect{{Action: DropColumn, Column: t.next()}}
		}
	case t.at("CHANGE", "MODIFY"):
		renames := strings.EqualFold(t.next(), "CHANGE")
		t.accept("COLUMN")
		t.accept("IF", "EXISTS")
		change := Effect{Action: ChangeColumn, Column: t.next()}
		if change.NewName = change.Column; renames {
			change.NewName = t.next()
		}
		change.Place = t.place()
		return []Effect{change}
	case t.accept("RENAME", "COLUMN"):
		t.accept("IF", "EXISTS")
		old := t.next()
		t.accept("TO")
		return []Effect{{Action: ChangeColumn, Column: old, NewName: t.next()}}
	case t.accept("RENAME") && !t.at("INDEX", "KEY"):
		t.skip("TO", "AS", "=")
		return []Effect{{Action: RenameTable, Target: t.table(database)}}
	case t.accept("CONVERT", "TO"):
		return []Effect{{Action: ConvertColumns}}
	}
	return effects
}

// place looks outside the parentheses of a column's definition, which a partitioning may follow.
func (t tokens) place() Place {
	for depth := 0; len(t) > 0; t.next() {
		switch {
		case t.at("("):
			depth++
		case t.at(")"):
			depth--
		case depth == 0 && t.at("FIRST"):
			return Place{First: true}
		case depth == 0 && t.accept("AFTER"):
			return Place{After: t.next()}
		}
	}
	return Place{}
}
