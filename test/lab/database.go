package lab

import (
	"crypto/rand"
	"crypto/sha1" // the checksum of OVSDB's file format
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Database is one real ovsdb-server. What it reports comes over the OVSDB
// protocol or from its file, never from cluster/status, so it can serve as an oracle.
type Database struct {
	// Name is "nb" or "sb".
	Name    string
	member  *Member
	process *Process
}

// Schema is the name of the database in OVSDB.
func (d *Database) Schema() string {
	return map[string]string{"nb": "OVN_Northbound", "sb": "OVN_Southbound"}[d.Name]
}

func (d *Database) port() int       { return map[string]int{"nb": 6643, "sb": 6644}[d.Name] }
func (d *Database) address() string { return fmt.Sprintf("tcp:[%s]:%d", d.member.IP, d.port()) }
func (d *Database) file() string    { return filepath.Join(d.member.dir, "etc", "ovn"+d.Name+"_db.db") }

func (d *Database) socket(suffix string) string {
	return filepath.Join(d.member.dir, "run", "ovn"+d.Name+"_db."+suffix)
}

func (d *Database) schemaFile() string {
	installed := "/usr/share/ovn/ovn-" + d.Name + ".ovsschema"
	if _, err := os.Stat(installed); err != nil {
		return Path(".tools", "debian", installed)
	}
	return installed
}

func (d *Database) tool(args ...string) string {
	return strings.TrimSpace(Output(d.member.central.t, Command("ovsdb-tool", args...)))
}

// Found starts the database afresh, as a cluster of its own.
func (d *Database) Found() {
	d.Wipe()
	d.tool("--election-timer="+strconv.FormatInt(d.member.central.electionTimer.Milliseconds(), 10), "create-cluster",
		d.file(), d.schemaFile(), d.address())
	d.Start()
}

// FoundOnItsData makes a new cluster of the standalone file that the member has, as Kube-OVN's start script does.
func (d *Database) FoundOnItsData() {
	data := d.file() + ".standalone"
	Check(d.member.central.t, os.Rename(d.file(), data))
	d.tool("create-cluster", d.file(), data, d.address())
	d.Start()
}

// Join starts the database afresh, under a new server ID, joining through the other members.
func (d *Database) Join() {
	var remotes []string
	for _, m := range d.member.central.Members {
		if m != d.member {
			remotes = append(remotes, m.DB(d.Name).address())
		}
	}
	d.joinThrough(remotes...)
}

func (d *Database) joinThrough(remotes ...string) {
	d.Wipe()
	d.tool(append([]string{"join-cluster", d.file(), d.Schema(), d.address()}, remotes...)...)
	d.Start()
}

// Standalone starts the database afresh, without Raft.
func (d *Database) Standalone() {
	d.Wipe()
	d.tool("create", d.file(), d.schemaFile())
	d.Start()
}

// Start starts the server on the file that it has. It does not run if it refuses that file.
func (d *Database) Start() {
	t := d.member.central.t
	cmd := Command("ovsdb-server", "--no-chdir", "-vsyslog:off", "--unixctl="+d.socket("ctl"),
		"--remote=punix:"+d.socket("sock"),
		"--remote=db:Lab,Root,listeners", d.file(), d.listenerFile())
	cmd.Env = append(cmd.Env, d.member.environment()...)
	d.process = Must(start(cmd, filepath.Join(d.member.dir, "log", "ovsdb-server-"+d.Name+".log")))(t)
	Eventually(t, time.Minute, func() error {
		select {
		case <-d.process.exited:
			d.process = nil
			return nil
		default:
			_, err := d.Appctl("version")
			return err
		}
	})
}

// Stop kills the server.
func (d *Database) Stop() {
	if d.process != nil {
		d.process.Kill()
		d.process = nil
	}
}

// Running reports whether the server has been started, frozen or not.
func (d *Database) Running() bool { return d.process != nil }

// Freeze stops the server in its tracks.
func (d *Database) Freeze() { d.process.Signal(syscall.SIGSTOP) }

// Thaw lets a frozen server go on.
func (d *Database) Thaw() { d.process.Signal(syscall.SIGCONT) }

// HideControlSocket leaves the server running, with its control socket at another path.
func (d *Database) HideControlSocket() {
	Check(d.member.central.t, os.Rename(d.socket("ctl"), d.socket("elsewhere")))
}

// Wipe kills the server and deletes its file.
func (d *Database) Wipe() {
	d.Stop()
	Check(d.member.central.t, os.RemoveAll(d.file()))
}

// Appctl runs a command on the server's control socket.
func (d *Database) Appctl(args ...string) (string, error) {
	out, err := Command("ovn-appctl", append([]string{"-T", "5", "-t", d.socket("ctl")}, args...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return string(out), nil
}

// ServerID is the full ID in the database's file.
func (d *Database) ServerID() string { return d.tool("db-sid", d.file()) }

// transact sends transactions at once, and returns the result of the last.
func (d *Database) transact(limit time.Duration, transactions ...[]any) (Object, error) {
	conn, err := net.Dial("unix", d.socket("sock"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(limit))
	go func() {
		for id, params := range transactions {
			_ = json.NewEncoder(conn).Encode(Object{"method": "transact", "id": id, "params": params})
		}
	}()
	var response struct{ Result []Object }
	decoder := json.NewDecoder(conn)
	for range transactions {
		response.Result = nil
		if err := decoder.Decode(&response); err != nil {
			return nil, err
		}
		if len(response.Result) == 0 || slices.ContainsFunc(response.Result, func(result Object) bool {
			return result["error"] != nil
		}) {
			return nil, fmt.Errorf("the transaction failed: %v", response.Result)
		}
	}
	return response.Result[0], nil
}

// Write commits rows through this server, each as a log entry of its own.
func (d *Database) Write(rows int, limit time.Duration) error {
	transactions := make([][]any, rows)
	for i := range transactions {
		transactions[i] = []any{d.Schema(),
			Object{"op": "insert", "table": "Address_Set", "row": Object{"name": "lab" + rand.Text()}}}
	}
	_, err := d.transact(limit, transactions...)
	return err
}

// AddSwitch writes a switch with some ports to NB, through this server.
func (d *Database) AddSwitch(name string, portNames ...string) error {
	operations := []any{d.Schema()}
	ports := []any{}
	for i, portName := range portNames {
		id := fmt.Sprint("p", i)
		operations = append(operations,
			Object{"op": "insert", "table": "Logical_Switch_Port", "uuid-name": id, "row": Object{"name": portName}})
		ports = append(ports, []any{"named-uuid", id})
	}
	row := Object{"name": name, "ports": []any{"set", ports}}
	_, err := d.transact(time.Minute, append(operations, Object{"op": "insert", "table": "Logical_Switch", "row": row}))
	return err
}

// Is reads the column "leader" or "connected" of the server's _Server table.
func (d *Database) Is(column string) bool {
	where := []any{[]any{"name", "==", d.Schema()}, []any{column, "==", true}}
	result, err := d.transact(time.Second,
		[]any{"_Server", Object{"op": "select", "table": "Database", "where": where, "columns": []any{"name"}}})
	rows, _ := result["rows"].([]any)
	return err == nil && len(rows) == 1
}

// Corrupt restarts the server with a committed entry that it cannot apply.
func (d *Database) Corrupt() {
	t := d.member.central.t
	Check(t, d.Write(1, 30*time.Second))
	d.Stop()
	lines := strings.SplitAfter(ReadFile(t, d.file()), "\n")
	for i := len(lines) - 1; i > 0; i-- {
		if strings.Contains(lines[i], `"name":"lab`) {
			lines[i] = strings.Replace(lines[i], `"Address_Set"`, `"No_Such_Table"`, 1)
			lines[i-1] = fmt.Sprintf("OVSDB CLUSTER %d %x\n", len(lines[i]), sha1.Sum([]byte(lines[i])))
			Check(t, os.WriteFile(d.file(), []byte(strings.Join(lines, "")), 0o600))
			d.Start()
			return
		}
	}
	Check(t, errors.New("the written row is not in "+d.file()))
}

// AwaitConnected waits until the server is part of a cluster that has a leader.
func (d *Database) AwaitConnected() {
	Eventually(d.member.central.t, time.Minute, func() error {
		if !d.Is("connected") {
			return fmt.Errorf("%s of %s is not connected", d.Name, d.member.Name)
		}
		return nil
	})
}
