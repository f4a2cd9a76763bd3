package diag

import "testing"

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
