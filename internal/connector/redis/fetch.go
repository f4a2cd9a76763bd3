package redis

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// fetch returns the rows of each value of the key column. With members, it asks for one member of each.
func (t *table) fetch(ctx context.Context, client redis.UniversalClient, keys, members []string) ([][]record, error) {
	commands := make([][]any, len(keys))
	for i, key := range keys {
		commands[i] = t.question(key, members, i)
	}
	replies, err := send(ctx, client, commands)
	if err != nil {
		return nil, err
	}
	found := make([][]record, len(keys))
	for i, reply := range replies {
		switch parts, _ := reply.Val().([]any); {
		case errors.Is(reply.Err(), redis.Nil):
		case reply.Err() != nil:
			return nil, t.wrongType(t.keyOf(keys[i]))
		case members != nil:
			found[i] = []record{t.record(keys[i], members[i], reply.Val())}
		case t.member > 0:
			for pair := range slices.Chunk(parts, 2) {
				found[i] = append(found[i], t.record(keys[i], pair[0], pair[1]))
			}
		case t.shape != flatHash:
			found[i] = []record{t.record(keys[i], nil, reply.Val())}
		case slices.ContainsFunc(parts, func(field any) bool { return field != nil }):
			found[i] = []record{t.record(keys[i], nil, parts...)}
		}
	}
	return found, nil
}

func (t *table) question(value string, members []string, i int) []any {
	switch key := t.keyOf(value); {
	case t.shape == plain:
		return []any{"get", key}
	case t.shape == oneHash:
		return []any{"hget", key, value}
	case t.shape == flatHash:
		command := []any{"hmget", key}
		for _, c := range t.values {
			command = append(command, t.Columns[c].Name)
		}
		return command
	case t.shape == hashField && members != nil:
		return []any{"hget", key, members[i]}
	case t.shape == hashField:
		return []any{"hgetall", key}
	case members != nil:
		return []any{"zscore", key, members[i]}
	default:
		return []any{"zrange", key, 0, -1, "withscores"}
	}
}

func (t *table) record(key string, member any, values ...any) record {
	r := make(record, len(t.Columns))
	r[t.member] = member
	r[t.key] = key
	for i, c := range t.values {
		r[c] = values[i]
	}
	// Redis may write a whole score with an exponent.
	if text, _ := r[1].(string); t.shape == sortedSet {
		if score, err := strconv.ParseFloat(text, 64); err == nil {
			r[1] = strconv.FormatFloat(score, 'f', -1, 64)
		}
	}
	return r
}
