package lab

import (
	"io"
	"net"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// claimSubnet returns a loopback subnet that no other lab uses, in any process.
// Raft's ports are fixed, so holding one more fixed port serves as the lock.
func claimSubnet(t T) (subnet string) {
	Eventually(t, time.Minute, func() error {
		subnet = newSubnet()
		claim, err := net.Listen("tcp", subnet+"1:6600")
		if err == nil {
			t.Cleanup(func() { _ = claim.Close() })
		}
		return err
	})
	return subnet
}

// Without root there is no firewall, and an ovsdb-server listens on the very
// address that its peers dial. So each member runs with a shim that shifts the
// ports it dials, to relays of its own that the lab can cut.
const shimSource = `
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netinet/in.h>
#include <stdlib.h>

int connect(int fd, __CONST_SOCKADDR_ARG to, socklen_t size) {
	int (*next)(int, const void *, socklen_t) = dlsym(RTLD_NEXT, "connect");
	if (to.__sockaddr__->sa_family != AF_INET)
		return next(fd, to.__sockaddr__, size);
	struct sockaddr_in shifted = *to.__sockaddr_in__;
	shifted.sin_port = htons(ntohs(shifted.sin_port) + atoi(getenv("LAB_PORT_SHIFT")));
	return next(fd, &shifted, size);
}
`

func buildShim(t T, dir string) string {
	shim := filepath.Join(dir, "shim.so")
	Output(t, Command("cc", "-shared", "-fPIC", "-o", shim, WriteFile(t, dir, "shim.c", shimSource), "-ldl"))
	return shim
}

// relay carries the connections that one member dials to one database of another.
type relay struct {
	from, to string

	mu       sync.Mutex
	listener net.Listener
	carried  map[net.Conn]bool
}

func newRelay(ip string, port, shift int) *relay {
	return &relay{from: net.JoinHostPort(ip, strconv.Itoa(port+shift)), to: net.JoinHostPort(ip, strconv.Itoa(port))}
}

func (r *relay) open() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listener != nil {
		return nil
	}
	r.listener, err = net.Listen("tcp", r.from)
	if err == nil {
		r.carried = map[net.Conn]bool{}
		go r.accept(r.listener)
	}
	return err
}

func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listener != nil {
		_ = r.listener.Close()
	}
	for conn := range r.carried {
		_ = conn.Close()
	}
	r.listener, r.carried = nil, nil
}

func (r *relay) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go r.carry(client)
	}
}

func (r *relay) carry(client net.Conn) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", r.to)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	if !r.track(client, true) {
		return
	}
	defer r.track(client, false)
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	_, _ = io.Copy(server, client)
}

// track returns false if the relay has been cut.
func (r *relay) track(conn net.Conn, open bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.carried, conn)
	if open && r.carried != nil {
		r.carried[conn] = true
	}
	return r.carried != nil
}
