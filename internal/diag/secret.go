package diag

import (
	"regexp"
	"slices"
	"strings"
)

// Hidden stands in for a secret.
const Hidden = "******"

// Secrets are found by their look and not by parsing, since they must stay out of the errors of text that does not parse.
var (
	secretKey = regexp.MustCompile(`(?i)pas+w|pass(phrase)?$|pwd|secret|token$|jaas|api[-_.]?key|access[-_.]?key|user[-_.]?info|keystore\.key|private[-_.]?key|authorization`)
	// assignment is a key and its value in any quotes, either of which may be unfinished.
	assignment = regexp.MustCompile("([\\w.-]+)['\"`]?\\s*(?:=>|[=:])\\s*(?:'((?:[^']|'')*)|\"([^\"]*))|'([\\w.-]+)'\\s+'((?:[^']|'')*)")
	// inAddress is the password of a URL, before its host or among its parameters.
	inAddress = regexp.MustCompile(`(?i)://[^/:@\s']*:([^\s']+)@|[?&;][\w.-]*(?:password|pwd|secret|token)=([^&;\s']+)`)
)

// IsSecret reports whether an option's value must not be shown. A misspelling of password counts.
func IsSecret(key string) bool {
	_, misspelt := Closest(key[strings.LastIndexByte(key, '.')+1:], []string{"password"})
	return (misspelt || secretKey.MatchString(key)) && !strings.HasPrefix(key, "fields.")
}

// Mask returns an option's value as it may be shown.
func Mask(key, value string) string {
	if value != "" && IsSecret(key) {
		return Hidden
	}
	return hide(value, addressSecrets(value))
}

// Redact returns SQL without its secrets.
func Redact(text string) string { return hide(text, secretsIn(text)) }

// stretch is the bytes [start, end) of a text.
type stretch struct{ start, end int }

func addressSecrets(text string) (found []stretch) {
	for _, match := range inAddress.FindAllStringSubmatchIndex(text, -1) {
		found = append(found, stretch{max(match[2], match[4]), max(match[3], match[5])})
	}
	return found
}

// secretsIn returns stretches that ascend, and do not overlap.
func secretsIn(text string) []stretch {
	found := addressSecrets(text)
	for _, m := range assignment.FindAllStringSubmatchIndex(text, -1) {
		value := stretch{max(m[4], m[6], m[10]), max(m[5], m[7], m[11])}
		if value.end > value.start && IsSecret(text[max(m[2], m[8]):max(m[3], m[9])]) && !isVariable(text[value.start:value.end]) {
			found = append(slices.DeleteFunc(found, func(s stretch) bool { return s.start < value.end && value.start < s.end }), value)
		}
	}
	slices.SortFunc(found, func(a, b stretch) int { return a.start - b.start })
	return found
}

func isVariable(value string) bool {
	return strings.HasPrefix(value, "${") && strings.IndexByte(value, '}') == len(value)-1
}

func hide(text string, secrets []stretch) string {
	var out strings.Builder
	from := 0
	for _, s := range secrets {
		out.WriteString(text[from:s.start] + Hidden + strings.Repeat("\n", strings.Count(text[s.start:s.end], "\n")))
		from = s.end
	}
	return out.String() + text[from:]
}

// redacted returns the span in a copy of its source that has no secrets, and the secrets that it touched.
func (s Span) redacted() (_ Span, touched []string) {
	secrets := secretsIn(s.Source.Text)
	if len(secrets) == 0 {
		return s, nil
	}
	move := func(at int32, toEnd bool) int32 {
		before := slices.DeleteFunc(slices.Clone(secrets), func(secret stretch) bool { return secret.start >= int(at) })
		if n := len(before); n > 0 && int(at) < before[n-1].end {
			if at = int32(before[n-1].end); !toEnd {
				at, before = int32(before[n-1].start), before[:n-1]
			}
		}
		return int32(len(hide(s.Source.Text[:at], before)))
	}
	for _, secret := range secrets {
		if secret.start < int(s.End) && int(s.Start) < secret.end {
			touched = append(touched, s.Source.Text[secret.start:secret.end])
		}
	}
	return Span{Source: &Source{Name: s.Source.Name, Text: hide(s.Source.Text, secrets)}, Start: move(s.Start, false), End: move(s.End, true)}, touched
}

// scrub takes out of a message the secrets at its span, which it may have quoted.
func scrub(message string, span Span) string {
	// Most errors are made about a name, and some only to be discarded.
	if !span.Known() || !strings.ContainsAny(span.Text(), `'"`) {
		return message
	}
	_, secrets := span.redacted()
	for _, secret := range secrets {
		for _, form := range []string{secret, strings.ReplaceAll(secret, "''", "'")} {
			// The message may have only the start of a long one.
			for form = strings.TrimSuffix(Shorten(form), "…"); len(form) > longestQuote/2 && !strings.Contains(message, form); {
				form = form[:len(form)-1]
			}
			for _, opener := range []string{"'", `"`, ":", "="} {
				message = strings.ReplaceAll(message, opener+form, opener+Hidden)
			}
		}
	}
	return message
}
