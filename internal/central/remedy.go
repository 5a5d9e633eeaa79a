package central

import (
	"cozystack-exporter/internal/check"
)

// Run is a check.Command that runs in the container. Without a pod, as for saved text, it is the bare command.
func (c Container) Run(format string, args ...any) check.Step {
	command := check.Command(format, args...)
	if c.Pod.Name == "" {
		return command
	}
	return check.Kubectl(c.Pod.Namespace, "exec %s -c %s -- %s", c.Pod.Name, c.Name, command)
}

// Test succeeds only if a shell script ran in the container, and succeeded.
func (c Container) Test(format string, args ...any) check.Step {
	return c.Run("sh -c %s", check.Command(format, args...).Command)
}

// Connected succeeds if the container's database is in a cluster that has a leader.
func (c Container) Connected(db Database) check.Step {
	return c.Run("ovsdb-client --timeout=5 wait %s %s connected", db.Socket(), db.Schema())
}

// DatabaseSilent succeeds if the container's database does not answer in time, or has no server. A socket
// that is not there may only be elsewhere, so the database's file must be in its place with no process on it.
// The brackets keep the script from finding itself.
func (c Container) DatabaseSilent(db Database) check.Step {
	return c.Test(`said=$(ovn-appctl -T 5 -t %[1]s version 2>&1); case $?:$said in 142:*) exit 0 ;; `+
		`1:*"Connection refused"*) ;; 1:*"No such file"*) [ -e /etc/ovn/ovn%[2]s_db[.]db ] || exit ;; `+
		`*) exit 1 ;; esac; `+
		`! grep -qs "/etc/ovn/ovn%[2]s_db[.]db" /proc/[0-9]*/cmdline`, db.ControlSocket(), db)
}

// NorthdSilent succeeds if the container's ovn-northd is dead, or does not answer in time.
func (c Container) NorthdSilent() check.Step {
	return c.Test(`said=$(ovn-appctl -T 5 -t ovn-northd version 2>&1); case $?:$said in ` +
		`142:* | 1:*"Connection refused"* | 1:*"No such"*) ;; *) false ;; esac`)
}

// Restart deletes the pod, and so stops both of its databases. The guards must
// show that this is still needed, and that neither database needs the member.
func (c Container) Restart(guards ...check.Step) []check.Step {
	return []check.Step{
		check.Advice("This restarts %s only if that is still needed and costs neither database its quorum. "+
			"Its files stay on the node.", c.Pod.Name),
		check.Guarded("Not restarted: it is no longer needed, no longer safe, or could not be checked.",
			append(guards, c.Delete())...),
	}
}

// Delete deletes the pod.
func (c Container) Delete() check.Step {
	return check.Kubectl(c.Pod.Namespace, "delete pod %s", c.Pod.Name)
}
