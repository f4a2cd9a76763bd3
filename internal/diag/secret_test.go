package diag

import (
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		`'password' = 'a''b', 'user' = 'me'`:                      `'password' = '******', 'user' = 'me'`,
		`'pasword'='x', 'Passwd' 'y', password = "z"`:             `'pasword'='******', 'Passwd' '******', password = "******"`,
		`'password' = 'never closed`:                              `'password' = '******`,
		"'properties.sasl.jaas.config' = 'M\n password=\"x\";' )": "'properties.sasl.jaas.config' = '******\n' )",
		`'url' = 'jdbc:mysql://h/d?user=u&password=p%21&ssl=1'`:   `'url' = 'jdbc:mysql://h/d?user=u&password=******&ssl=1'`,
		`'url' = 'https://me:p@s:s@host:1/x'`:                     `'url' = 'https://me:******@host:1/x'`,
		`'avro-confluent.basic-auth.user-info' = 'me:x'`:          `'avro-confluent.basic-auth.user-info' = '******'`,
		`'password' = '${PASSWORD}'`:                              `'password' = '${PASSWORD}'`,
		`'fields.password.length' = '8', 'key.format' = 'json'`:   `'fields.password.length' = '8', 'key.format' = 'json'`,
		`'url' = 'jdbc:mysql://h:3306/d'`:                         `'url' = 'jdbc:mysql://h:3306/d'`,
		`'jdbc:mysql://h:3306/d?password=P@ss;x&a=b@c'`:           `'jdbc:mysql://h:3306/d?password=******&a=b@c'`,
		`'password' = 123456, 'pwd' = ‘a b’, 'secret'＝'x')`:       `'password' = ******, 'pwd' = ‘******’, 'secret'＝'******')`,
		`'password' = /* prod */ 'it's', 'x' = 'y'`:               `'password' = /* prod */ '******', 'x' = 'y'`,
		`SET s3.secret-key=a b; SET x=y;`:                         `SET s3.secret-key=******; SET x=y;`,
		"-- width: \"wide\n'password' = 'x'":                      "-- width: \"wide\n'password' = '******'",
		`WHERE a.password = b.password AND 'token' IN (c)`:        `WHERE a.password = b.password AND 'token' IN (c)`,
		`'jdbc:oracle:thin:scott/tiger@h:1521:x'`:                 `'jdbc:oracle:thin:scott/******@h:1521:x'`,
	} {
		if got := Redact(text); got != want {
			t.Errorf("%s\nbecomes %s", text, got)
		}
	}
}

func TestAnErrorAtASecretDoesNotShowIt(t *testing.T) {
	source := &Source{Name: "f", Text: `('password' = 'hunter2', 'secret' 'hunter3', 'x' = 'y')`}
	for span, want := range map[Span]string{
		{source, 34, 43}: "f:1:35: unexpected '******'\n  1 | ('password' = '******', 'secret' '******', 'x' = 'y')\n    |                                  ^^^^^^^^\n",
		{source, 45, 48}: "f:1:46: unexpected 'x'\n  1 | ('password' = '******', 'secret' '******', 'x' = 'y')\n    |                                            ^^^\n",
	} {
		if got := Render(Errorf(Syntax, span, "unexpected %s", span.Text())); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestAMistypedSecretIsNotQuoted(t *testing.T) {
	for _, value := range []string{"hunter2", "`hunter2`", `"hunter2"`, "'it'hunter2'", "my-hunter2"} {
		text := "('password' = " + value + ")"
		at := int32(strings.Index(text, "hunter2"))
		err := Errorf(Syntax, Span{&Source{Name: "f", Text: text}, at, at + 7}, `found "hunter2"`).WithHint("write `hunter2`")
		if got := Render(err); strings.Contains(got, "hunter2") {
			t.Error(got)
		}
	}
}
