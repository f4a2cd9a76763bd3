package kafka

import (
	"crypto/tls"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/weir-sql/weir/test/servers"
	"github.com/weir-sql/weir/test/weirtest"
)

func TestSASLAndTLS(t *testing.T) {
	t.Parallel()
	o, dir := newTopic(t, 1), t.TempDir()
	login := func(mechanism, password string) string {
		return fmt.Sprintf(`, 'properties.bootstrap.servers' = '%s', 'properties.security.protocol' = 'SASL_PLAINTEXT', 'properties.sasl.mechanism' = '%s',
			'properties.sasl.jaas.config' = 'org.apache.flink.kafka.shaded.org.apache.kafka.common.security.scram.ScramLoginModule required username="%s" password="%s";'`, o.SASL, mechanism, servers.User, password)
	}
	stores := func(trust, identity string) string {
		return fmt.Sprintf(`, 'properties.bootstrap.servers' = '%s', 'properties.security.protocol' = 'SSL', 'properties.ssl.truststore.location' = '%s',
			'properties.ssl.keystore.location' = '%s', 'properties.ssl.truststore.password' = '%[4]s', 'properties.ssl.keystore.password' = '%[4]s'`, o.TLS, trust, identity, servers.Password)
	}
	// Java's own tool makes the stores that users have.
	pair, in := must(tls.LoadX509KeyPair(o.Certificate.Public, o.Certificate.Key)), func(name string) string { return filepath.Join(dir, name) }
	must(0, os.WriteFile(in("own.p12"), must(pkcs12.Modern.Encode(pair.PrivateKey, pair.Leaf, nil, servers.Password)), 0o600))
	for _, args := range [][]string{
		{"-importkeystore", "-srckeystore", in("own.p12"), "-srcstorepass", servers.Password, "-destkeystore", in("own.jks"), "-deststoretype", "JKS", "-deststorepass", servers.Password},
		{"-importcert", "-file", o.Certificate.Public, "-keystore", in("trust.jks"), "-storetype", "JKS", "-storepass", servers.Password},
		{"-importcert", "-file", o.Certificate.Public, "-keystore", in("trust.p12"), "-storepass", servers.Password},
	} {
		if output, err := exec.Command("keytool", append(args, "-noprompt")...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	script := func(options string) string {
		return o.table("t", "n INT", asJSON+whole+options) + "INSERT INTO t VALUES (1); SELECT COUNT(*) FROM t;"
	}
	for i, options := range []string{
		login("PLAIN", servers.Password), login("SCRAM-SHA-512", servers.Password),
		stores(o.Certificate.Public, o.Certificate.Both), stores(in("trust.jks"), in("own.jks")), stores(in("trust.p12"), in("own.p12")),
	} {
		weirtest.Equal(t, weirtest.Rows(t, script(options)), fmt.Sprint(i+1))
	}
	read := func(options string) string { return o.table("t", "n INT", asJSON+whole+options) + "SELECT * FROM t;" }
	for _, script := range []func(string) string{script, read} {
		weirtest.Fails(t, script(login("PLAIN", servers.Password+"x")), "refuses the user name or the password")
		weirtest.Fails(t, script(login("SCRAM-SHA-512", servers.Password+"x")), "refuses the user name or the password")
		weirtest.Fails(t, script(stores(servers.NewCertificate(t, t.TempDir()).Public, o.Certificate.Both)), "certificate")
	}
	weirtest.Fails(t, read(stores(in("trust.jks"), "")+", 'properties.ssl.truststore.password' = 'wrong one'"), "cannot open "+in("trust.jks"))
	weirtest.Fails(t, read(fmt.Sprintf(", 'properties.bootstrap.servers' = '127.0.0.1:%d'", servers.FreePort(t))), "connection refused")
}
