// Package servers starts real servers for tests, each on a free loopback port with a folder of its own.
//
// With -short a test that asks for one is skipped. Otherwise a missing program is a failure.
package servers

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = time.Minute
)

// Server is one process, which can be stopped and started again with its data and its port.
type Server struct {
	Port int
	Dir  string

	name    string
	command []string
	owner   *syscall.Credential
	// polite is the signal for an orderly stop that does not wait for clients.
	polite syscall.Signal
	ready  func() error

	process *exec.Cmd
	exited  chan struct{}
}

var (
	mu  sync.Mutex
	all []*Server
)

// Main runs a package's tests and then removes their servers. TestMain must call it.
func Main(m *testing.M) int {
	defer func() {
		for _, s := range all {
			s.Remove()
		}
	}()
	return m.Run()
}

// Shared returns a function that gives all the tests of a package one server, started at first use.
func Shared[S any](start func(testing.TB) *S) func(testing.TB) *S {
	var mu sync.Mutex
	var server *S
	return func(t testing.TB) *S {
		t.Helper()
		mu.Lock()
		defer mu.Unlock()
		if server == nil {
			server = start(t)
		}
		return server
	}
}

func newServer(t testing.TB, name string) *Server {
	t.Helper()
	if testing.Short() {
		t.Skipf("needs %s", name)
	}
	dir, err := os.MkdirTemp("", "weir-"+name+"-")
	must(t, err)
	s := &Server{Port: FreePort(t), Dir: dir, name: name, polite: syscall.SIGTERM}
	mu.Lock()
	defer mu.Unlock()
	all = append(all, s)
	return s
}

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

// Address returns host:port.
func (s *Server) Address() string { return "127.0.0.1:" + strconv.Itoa(s.Port) }

// avoidRoot is for servers that refuse to run as root.
func (s *Server) avoidRoot(t testing.TB) {
	if os.Geteuid() != 0 {
		return
	}
	nobody, err := user.Lookup("nobody")
	must(t, err)
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	must(t, os.Chown(s.Dir, uid, gid))
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (s *Server) newCommand(args []string) *exec.Cmd {
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.SysProcAttr = s.Dir, attributes(s.owner)
	return command
}

// prepare runs a program that sets the server's folder up.
func (s *Server) prepare(t testing.TB, args ...string) {
	t.Helper()
	if output, err := s.newCommand(args).CombinedOutput(); err != nil {
		t.Fatalf("cannot set %s up: %v\n%s", s.name, err, output)
	}
}

// Start returns when the server answers.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	logPath := filepath.Join(s.Dir, "output.log")
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	must(t, err)
	process, exited := s.newCommand(s.command), make(chan struct{})
	process.Stdout, process.Stderr = log, log
	must(t, process.Start())
	must(t, log.Close())
	s.process, s.exited = process, exited
	go func() { _ = process.Wait(); close(exited) }()

	for deadline := time.After(startTimeout); ; {
		if err = s.ready(); err == nil {
			return
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(logPath)
		t.Fatalf("%s did not start: %v\n%s", s.name, err, output[max(len(output)-4000, 0):])
	}
}

// Stop ends the server in good order.
func (s *Server) Stop() { s.end(s.polite) }

// Kill ends the server as a crash would.
func (s *Server) Kill() { s.end(syscall.SIGKILL) }

func (s *Server) end(signal syscall.Signal) {
	if s.process == nil {
		return
	}
	if signal != syscall.SIGKILL {
		_ = s.process.Process.Signal(signal)
		select {
		case <-s.exited:
		case <-time.After(stopTimeout):
		}
	}
	select {
	case <-s.exited:
	default:
		_ = syscall.Kill(-s.process.Process.Pid, syscall.SIGKILL)
		<-s.exited
	}
	s.process = nil
}

// Remove ends the server and deletes its data.
func (s *Server) Remove() {
	s.Kill()
	_ = os.RemoveAll(s.Dir)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// program returns the first of some programs that is installed. A name with a slash is a pattern of paths.
func program(t testing.TB, install string, names ...string) string {
	t.Helper()
	for _, name := range names {
		if found, _ := filepath.Glob(name); filepath.IsAbs(name) && len(found) > 0 {
			return found[len(found)-1]
		}
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not installed; run make servers, or install %s", filepath.Base(names[0]), install)
	return ""
}
