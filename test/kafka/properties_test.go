package kafka

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-sql/weir/internal/builtin"
	"github.com/weir-sql/weir/test/servers"
	"github.com/weir-sql/weir/test/weirtest"
)

func TestPropertiesThatCannotBeNeglectedAreRefused(t *testing.T) {
	t.Parallel()
	port := servers.FreePort(t)
	plan := func(key, value string) error {
		_, err := weirtest.Plan(builtin.Registry(), fmt.Sprintf(`CREATE TABLE t (n INT) WITH ('connector' = 'kafka', 'topic' = 't', 'format' = 'json',
			'properties.bootstrap.servers' = '127.0.0.1:%d', 'properties.%s' = '%s'); INSERT INTO t VALUES (1);`, port, key, value))
		return err
	}
	const serialization = "org.apache.kafka.common.serialization."
	for key, value := range map[string]string{
		"partitioner.class": "a.B", "partitioner.ignore.keys": "true", "interceptor.classes": "a.B", "transactional.id": "mine",
		"key.serializer": serialization + "StringSerializer", "value.deserializer": "a.Decrypting", "config.providers": "file",
		"sasl.login.class": "a.B", "sasl.client.callback.handler.class": "a.B", "sasl.kerberos.service.name": "kafka", "sasl.mechanism": "GSSAPI",
		"sasl.oauthbearer.client.credentials.client.secret": servers.Password, "ssl.enabled.protocols": "TLSv1.3", "ssl.cipher.suites": "TLS_AES_256_GCM_SHA384",
	} {
		if err := plan(key, value); err == nil || !strings.Contains(err.Error(), "'properties."+key[:min(len(key), 20)]) || strings.Contains(err.Error(), servers.Password) {
			t.Errorf("%s: got %v", key, err)
		}
	}
	for key, value := range map[string]string{
		"value.serializer": serialization + "ByteArraySerializer", "key.deserializer": "org.apache.flink.kafka.shaded." + serialization + "ByteArrayDeserializer",
		"interceptor.classes": "", "partitioner.ignore.keys": "false", "ssl.enabled.protocols": "TLSv1.2,TLSv1.3", "batch.size": "65536",
	} {
		if err := plan(key, value); err != nil {
			t.Errorf("%s: %v", key, err)
		}
	}
}
