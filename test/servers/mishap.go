package servers

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Freeze makes the server hang, with its connections open.
func (s *Server) Freeze() { s.signalAll(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (s *Server) Thaw() { s.signalAll(syscall.SIGCONT) }

// signalAll includes the server's children, which PostgreSQL puts in groups of their own.
func (s *Server) signalAll(signal syscall.Signal) {
	_ = s.process.Process.Signal(signal)
	children, _ := exec.Command("pgrep", "-P", strconv.Itoa(s.process.Process.Pid)).Output()
	for child := range strings.FieldsSeq(string(children)) {
		if id, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(id, signal)
		}
	}
}

// Move starts a stopped server on another port, as if it had taken over an address.
func (s *Server) Move(t testing.TB, port int) {
	for i, argument := range s.command {
		s.command[i] = strings.Replace(argument, "port="+strconv.Itoa(s.Port), "port="+strconv.Itoa(port), 1)
	}
	s.Port = port
	s.Start(t)
}
