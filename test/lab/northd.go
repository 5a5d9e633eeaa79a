package lab

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Northd is a member's real ovn-northd.
type Northd struct {
	member  *Member
	process *Process
}

// Start starts it, or starts it again.
func (n *Northd) Start() {
	n.Stop()
	m := n.member
	remotes := map[string][]string{}
	for _, peer := range m.central.Members {
		peer.Each(func(d *Database) {
			remotes[d.Name] = append(remotes[d.Name], fmt.Sprintf("tcp:%s:%d", peer.IP, d.clientPort()))
		})
	}
	cmd := Command("ovn-northd", "--no-chdir", "-vsyslog:off",
		"--pidfile="+filepath.Join(m.dir, "run", "ovn-northd.pid"),
		"--ovnnb-db="+strings.Join(remotes["nb"], ","), "--ovnsb-db="+strings.Join(remotes["sb"], ","))
	cmd.Env = append(cmd.Env, m.environment()...)
	n.process = Must(start(cmd, filepath.Join(m.dir, "log", "ovn-northd.log")))(m.central.t)
}

// Stop kills it.
func (n *Northd) Stop() {
	if n.process != nil {
		n.process.Kill()
		n.process = nil
	}
}

// Freeze stops it in its tracks. It keeps the lock if it has it.
func (n *Northd) Freeze() { n.process.Signal(syscall.SIGSTOP) }

// Appctl runs a command on its control socket, and returns the answer or the error's text.
func (n *Northd) Appctl(command string) string {
	cmd := Command("ovn-appctl", "-T", "2", "-t", "ovn-northd", command)
	cmd.Env = append(cmd.Env, n.member.environment()...)
	out, _ := cmd.CombinedOutput()
	return strings.TrimSpace(string(out))
}

// CutFromNB breaks its connections to NB, until Heal.
func (n *Northd) CutFromNB() {
	for _, relays := range n.member.relays {
		for _, r := range relays {
			if strings.HasSuffix(r.to, ":"+strconv.Itoa(n.member.NB.clientPort())) {
				r.cut()
			}
		}
	}
}

// ActiveNorthd waits until one ovn-northd is active and connected to both databases.
func (c *Central) ActiveNorthd() (active *Northd) {
	Eventually(c.t, time.Minute, func() error {
		for _, m := range c.Members {
			active = m.Northd
			if active.Appctl("status") == "Status: active" && active.Appctl("nb-connection-status") == "connected" {
				return nil
			}
		}
		return errors.New("no ovn-northd is active")
	})
	return active
}

// listenerSchema is for a database that only configures the port for clients. Kube-OVN's
// servers put up with a silent client for two minutes; on the command line it would be ten seconds.
const listenerSchema = `{"name": "Lab", "tables": {
  "Root": {"isRoot": true, "columns": {
		"listeners": {"type": {"key": {"type": "uuid", "refTable": "Listener"}, "min": 0, "max": "unlimited"}}}},
  "Listener": {"columns": {"target": {"type": "string"},
		"inactivity_probe": {"type": {"key": "integer", "min": 0, "max": 1}}}}}}`

func (d *Database) clientPort() int { return d.port() - 2 }

func (d *Database) listenerFile() string {
	file := filepath.Join(d.member.dir, d.Name+"-listener.db")
	if _, err := os.Stat(file); err != nil {
		d.tool("create", file, WriteFile(d.member.central.t, d.member.dir, "listener.ovsschema", listenerSchema))
		d.tool("transact", file,
			fmt.Sprintf(
				`["Lab", {"op": "insert", "table": "Listener", "uuid-name": "l",
			"row": {"target": "ptcp:%d:%s", "inactivity_probe": 0}},
  {"op": "insert", "table": "Root", "row": {"listeners": ["named-uuid", "l"]}}]`, d.clientPort(), d.member.IP))
	}
	return file
}
