package database

import (
	"crypto/tls"

	"github.com/weir-sql/weir/internal/keystore"
)

// TLSConfig returns nil if TLS is off.
func (c *Config) TLSConfig() (*tls.Config, error) {
	if c.TLS == Disable || c.TLS == "" {
		return nil, nil
	}
	config, err := keystore.TLS{
		Trust: keystore.Store{Path: c.Authority}, Identity: keystore.Store{Path: c.Certificate, KeyPath: c.Key},
		AnyHost: c.TLS != VerifyFull, AnyIssuer: c.TLS == Prefer || c.TLS == Require && c.Authority == "",
	}.Config()
	if err != nil {
		return nil, unmendable{err}
	}
	config.ServerName = c.Host
	return config, nil
}
