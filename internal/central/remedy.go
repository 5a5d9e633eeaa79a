package central

import (
	"fmt"

	"cozystack-exporter/internal/check"
)

// Run is a step that runs a command in the container. Without a pod, as for
// saved text, it is the bare command.
func (c Container) Run(command ...string) check.Step {
	if c.Pod.Name == "" {
		return check.Command(command...)
	}
	return check.Kubectl(c.Pod.Namespace, append([]string{"exec", c.Pod.Name, "-c", c.Name, "--"}, command...)...)
}

// Test is a step that succeeds only if a shell script ran in the container, and succeeded.
func (c Container) Test(format string, args ...any) check.Step {
	return c.Run("sh", "-c", fmt.Sprintf(format, args...))
}

// Connected is a step that succeeds if the container's database is in a cluster that has a leader.
func (c Container) Connected(db Database) check.Step {
	return c.Run("ovsdb-client", "--timeout=5", "wait", db.Socket(), db.Schema(), "connected")
}

// Silent is a step that succeeds if a daemon in the container is dead, or does not answer.
func (c Container) Silent(target string) check.Step {
	return c.Test("ovn-appctl -T 5 -t %s version >/dev/null 2>&1; case $? in 1|142) ;; *) false ;; esac", target)
}

// Restart deletes the pod, and so stops both of its databases. The guards must
// show that this is still needed, and that neither database needs the member.
func (c Container) Restart(guards ...check.Step) []check.Step {
	return append(
		[]check.Step{check.Advice("This restarts %s only if that is still needed and costs neither database its "+
			"quorum. Its files stay on the node.", c.Pod.Name)},
		check.Guarded("Not restarted: it is no longer needed, no longer safe, or could not be checked.",
			append(guards, check.Kubectl(c.Pod.Namespace, "delete", "pod", c.Pod.Name))...)...)
}
