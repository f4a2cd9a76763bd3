package redis_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/weir-sql/weir/test/servers"
)

func TestTLS(t *testing.T) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "redis"}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	must(err)
	certificatePath, keyPath, port := filepath.Join(t.TempDir(), "certificate.pem"), filepath.Join(t.TempDir(), "key.pem"), strconv.Itoa(servers.FreePort(t))
	must(os.WriteFile(certificatePath, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	must(os.WriteFile(keyPath, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))

	r := newRig(t, "--tls-port", port, "--tls-cert-file", certificatePath, "--tls-key-file", keyPath, "--tls-auth-clients", "no")
	const use = "INSERT INTO t VALUES (1, 2); SELECT * FROM t"
	r.expect(r.table("k INT, v INT", "'port' = '"+port+"'", "'cacert.filepath' = '"+certificatePath+"'")+use, "1,2")
	r.fails(r.table("k INT, v INT", "'port' = '"+port+"'", "'ssl' = 'true'")+use, "certificate")
}
