package e2e

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"html"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"cozystack-exporter/test/lab"
)

var screenshots = flag.String("screenshots", "", "keep the screenshots of the status page in this directory")

func chromiumCommand(t *testing.T, args ...string) *exec.Cmd {
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars", "--user-data-dir=" + lab.TempDir(t),
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return lab.Command("chromium", append(flags, args...)...)
}

func chromium(t *testing.T, args ...string) string {
	t.Helper()
	return lab.Output(t, chromiumCommand(t, args...))
}

// requireSelfContainedReloads keeps the page open until it has reloaded itself.
func requireSelfContainedReloads(t *testing.T, front string, requested func() string) {
	browser := chromiumCommand(t, "--remote-debugging-port=0", front)
	lab.Check(t, browser.Start())
	defer func() { _, _ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL), browser.Wait() }()
	lab.Eventually(t, patience, func() error {
		if got := requested(); !strings.HasPrefix(got, "/ /") || strings.Trim(got, "/ ") != "" {
			return fmt.Errorf("want only the page, twice; the browser asked for %q", got)
		}
		return nil
	})
}

// backgroundOf takes a screenshot in a colour scheme, and returns how bright its corner is.
func backgroundOf(t *testing.T, page, name, scheme string) uint8 {
	path := filepath.Join(cmp.Or(*screenshots, t.TempDir()), name+"-"+scheme+".png")
	chromium(t, "--screenshot="+path, "--window-size=1240,1020", "--blink-settings=preferredColorScheme="+map[string]string{"dark": "0", "light": "1"}[scheme], page)
	picture := lab.Must(png.Decode(bytes.NewReader(lab.Must(os.ReadFile(path))(t))))(t)
	return color.GrayModel.Convert(picture.At(1, 1)).(color.Gray).Y
}

func TestTheStatusPageInABrowser(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	central := lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"})
	daemon := lab.Launch(t, cluster.Command(string(exporter()), "--ovn.interval=1s"), lab.FreeAddress(t)).Await("/-/ready")
	var mu sync.Mutex
	var requested []string
	proxy := httputil.NewSingleHostReverseProxy(lab.Must(url.Parse(daemon.URL("")))(t))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		requested = append(requested, r.URL.Path)
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)

	awaitHealthy(t, daemon)
	requireSelfContainedReloads(t, front.URL, func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(requested, " ")
	})
	dom := chromium(t, "--dump-dom", front.URL)
	if requireContains(t, dom, "<title>OK", "no findings", "can lose 1 more", "Who sees whom"); strings.Contains(dom, `class="wrong"`) {
		t.Errorf("a healthy page has marks:\n%s", dom)
	}
	if light := backgroundOf(t, front.URL, "healthy", "light"); light < 200 {
		t.Errorf("the light page has a background of %d", light)
	}

	central.Members[2].NB.Join()
	cluster.Apply(t, lab.DriftedTenant())
	awaitFindings(t, daemon, nil, "OVNStaleServer", "TenantHashDrift")
	if dark := backgroundOf(t, front.URL, "broken", "dark"); dark > 50 {
		t.Errorf("the dark page has a background of %d", dark)
	}

	hostile := lab.New("HelmRelease", "tenant-root", "hostile", lab.Object{"spec": lab.Object{"dependsOn": []any{lab.Object{"name": lab.HostileName}}}})
	cluster.Apply(t, append(lab.HostileObjects(), hostile)...)
	awaitFindings(t, daemon, nil, "OVNStaleServer", "TenantHashDrift", "HelmReleaseDependencyMissing")
	dom = chromium(t, "--dump-dom", front.URL)
	requireContains(t, dom, "<title>WARNING", `<td class="wrong">stale</td>`, "cluster/kick", "&lt;img src=x")
	if strings.Contains(dom, "<img") {
		t.Errorf("a name became markup:\n%s", dom)
	}
	link := regexp.MustCompile(`href="([^"]*)">runbook`).FindStringSubmatch(dom)[1]
	requireContains(t, daemon.Get("/"+html.UnescapeString(link)), "# OVNStaleServer")
}
