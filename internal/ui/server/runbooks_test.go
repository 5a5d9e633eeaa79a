package server

import (
	"net/url"
	"os/exec"
	"testing"
)

func TestALabelReachesTheShellAsText(t *testing.T) {
	for _, value := range []string{"plain", "", "a b", "'; echo no #", "$(echo no)", "`echo no`", "x\n```\n# no",
		"\x1b[2J"} {
		script := fillIn([]byte("ns=kept member=POD\nprintf '%s|%s' \"$ns\" \"$member\""),
			url.Values{"member": {value}})
		if out, err := exec.Command("bash", "-c", string(script)).Output(); err != nil || string(out) != "kept|"+value {
			t.Errorf("%q gave %q, %v", script, out, err)
		}
	}
}
