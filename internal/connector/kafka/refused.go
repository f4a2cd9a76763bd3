package kafka

import (
	"errors"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/option"
)

const (
	noJava   = "weir cannot run Java classes"
	noLogin  = "weir logs in only with PLAIN, SCRAM or a certificate"
	onlyTLS  = "weir speaks TLS 1.2 and 1.3, with Go's cipher suites"
	byFormat = "the table's formats turn rows into bytes and back"
)

// refusedOptions are the properties of Kafka's Java client whose neglect would change results or security.
var refusedOptions = []option.Option{
	refused("partitioner.class", noJava+"; see "+partitionerOption, "DefaultPartitioner"),
	refused("partitioner.ignore.keys", "a record's key chooses its partition", "false"),
	refused("interceptor.classes", noJava),
	refused("transactional.id", "each subtask has ids of its own; see "+prefixOption),
	refused("key.serializer", byFormat, "ByteArraySerializer"),
	refused("value.serializer", byFormat, "ByteArraySerializer"),
	refused("key.deserializer", byFormat, "ByteArrayDeserializer"),
	refused("value.deserializer", byFormat, "ByteArrayDeserializer"),
	refused("config.providers", noJava),
	refused("security.providers", noJava),
	refused("sasl.#.class", noJava),
	refused("sasl.kerberos.#", noLogin),
	refused("sasl.oauthbearer.#", noLogin),
	refused("ssl.engine.factory.class", noJava),
	refused("ssl.cipher.suites", onlyTLS),
	{Key: ssl + "enabled.protocols", Doc: "It must have TLSv1.2, as " + onlyTLS + ".", Check: func(list string) error {
		if !strings.Contains(list, "TLSv1.2") {
			return errors.New(onlyTLS)
		}
		return nil
	}},
}

// refused declares a property that may only be empty, or say what weir does anyway. A class counts without its package, which Flink shades.
func refused(property, reason string, harmless ...string) option.Option {
	doc := "Refused"
	if len(harmless) > 0 {
		doc += " unless it is " + strings.Join(harmless, " or ")
	}
	return option.Option{Key: "properties." + property, Doc: doc + ": " + reason + ".", Check: func(value string) error {
		value = strings.TrimSpace(value)
		name := value[strings.LastIndexByte(value, '.')+1:]
		if value == "" || slices.ContainsFunc(harmless, func(h string) bool { return strings.EqualFold(h, name) }) {
			return nil
		}
		return errors.New(reason)
	}}
}
