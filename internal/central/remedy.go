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

// Silent succeeds if a daemon in the container is dead, or does not answer.
func (c Container) Silent(target string) check.Step {
	return c.Test(`said=$(ovn-appctl -T 5 -t %s version 2>&1); case $?:$said in `+
		`142:* | 1:*"Connection refused"* | 1:*"No such"*) ;; *) false ;; esac`, target)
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
