package jdbc_test

import (
	"os"
	"os/user"
	"strconv"
	"testing"

	"github.com/weir-sql/weir/test/servers"
	"github.com/weir-sql/weir/test/weirtest"
)

func TestCertificatesAreVerified(t *testing.T) {
	// PostgreSQL runs as nobody, and wants to own its key.
	dir, err := os.MkdirTemp("", "weir-certificate-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	own, stranger := servers.NewCertificate(t, dir), servers.NewCertificate(t, t.TempDir())
	if nobody, err := user.Lookup("nobody"); err == nil && os.Geteuid() == 0 {
		uid, _ := strconv.Atoi(nobody.Uid)
		for _, path := range []string{dir, own.Public, own.Key} {
			_ = os.Chown(path, uid, -1)
		}
	}
	for _, r := range []*rig{
		{T: t, scheme: "mysql", name: "mysql", server: servers.MySQL(t, "--ssl-cert="+own.Public, "--ssl-key="+own.Key, "--require-secure-transport=OFF")},
		{T: t, scheme: "postgresql", name: "postgres", server: servers.PostgreSQL(t, "ssl=on", "ssl_cert_file="+own.Public, "ssl_key_file="+own.Key)},
	} {
		r.db = r.server.Open(t, r.name)
		r.exec("CREATE TABLE secure AS SELECT 7 AS n")
		query := func(parameters string) string {
			r.parameters = parameters
			return r.table("secure", "n INT") + "SELECT n FROM secure"
		}
		r.expect(query("?sslMode=verify-full&sslrootcert="+own.Public), "7")
		r.expect(query("?sslMode=require"), "7")
		weirtest.Fails(t, query("?sslMode=verify-full&sslrootcert="+stranger.Public), "certificate")
		weirtest.Fails(t, query("?sslMode=verify-ca&sslrootcert="+stranger.Public), "certificate")
		r.server.Remove()
	}
}
