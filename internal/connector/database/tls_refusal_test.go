package database

import (
	"errors"
	"testing"

	"github.com/weir-sql/weir/internal/spi"
)

func TestRefusalOfOptionalTLSHidesNoOutage(t *testing.T) {
	refusal := errors.New("tls error: server refused TLS connection")
	if spi.IsOutside(Classify(refusal)) {
		t.Error("a refusal of required TLS is tried again")
	}
	if !spi.IsOutside(Classify(errors.Join(refusal, errors.New("failed to receive message: connection reset by peer")))) {
		t.Error("a server that went during the attempt without TLS is not waited for")
	}
}
