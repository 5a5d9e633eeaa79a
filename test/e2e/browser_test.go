package e2e

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"cozystack-exporter/test/lab"
)

var screenshots = flag.String("screenshots", "", "keep the screenshots of the status page in this directory")

// screen is the part of one that a browser leaves to the page.
type screen struct{ width, height int }

var phone, laptop = screen{390, 664}, screen{1024, 640}

// tab is a page in Chromium.
type tab struct {
	*rod.Page
	t *testing.T
}

// startChromium resolves one name only, to loopback. Under a name, a page is as untrusted as any over plain HTTP.
func startChromium(t *testing.T) *rod.Browser {
	profile := lab.TempDir(t)
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server",
		"--host-resolver-rules=MAP exporter.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars",
		"--remote-debugging-port=0", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	startJob(t, lab.Command("chromium", flags...))
	browser := rod.New().NoDefaultDevice().Context(t.Context())
	lab.Eventually(t, patience, func() error {
		portAndPath, err := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		if err != nil {
			return err
		}
		return browser.ControlURL("ws://127.0.0.1:" + strings.Join(strings.Fields(string(portAndPath)), "")).Connect()
	})
	return browser
}

// openPage shows the daemon's page through a proxy, which fails the test if the page needs anything else.
func openPage(t *testing.T, daemon *lab.Daemon) tab {
	proxy := httputil.NewSingleHostReverseProxy(lab.Must(url.Parse(daemon.URL("")))(t))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && !strings.HasPrefix(r.URL.Path, "/runbooks/") {
			t.Errorf("the browser asked for %s", r.URL)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	page := tab{
		lab.Must(
			startChromium(t).Page(proto.TargetCreateTarget{
				URL: strings.Replace(front.URL, "127.0.0.1", "exporter.test", 1),
			}))(t), t}
	page.resize(laptop)
	page.await(`$('#report') && !isSecureContext`)
	return page
}

func (p tab) resize(s screen) {
	lab.Check(p.t,
		p.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: s.width, Height: s.height, DeviceScaleFactor: 1}))
	p.await(fmt.Sprint("innerWidth == ", s.width))
}

// onEachScreen ends with the laptop.
func (p tab) onEachScreen(try func(screen)) {
	for _, s := range []screen{phone, laptop} {
		p.resize(s)
		try(s)
	}
}

// visit opens a route, and waits until the page has a selector.
func (p tab) visit(route, selector string) {
	p.value(fmt.Sprintf(`document.body.id = 'left', location.assign(%q)`, route))
	p.await(fmt.Sprintf(`!$('#left') && document.readyState == 'complete' && $(%q)`, selector))
}

// typeFilter replaces the text of the filter.
func (p tab) typeFilter(text string) {
	p.click("#filter")
	p.value(`$('#filter').select()`)
	lab.Check(p.t, p.Keyboard.Type(input.Backspace))
	lab.Check(p.t, p.InsertText(text))
}

func (p tab) eval(expression string) (string, error) {
	result, err := p.Eval(
		`() => { const $ = s => document.querySelector(s), all = s => [...document.querySelectorAll(s)]; return ` +
			expression + `}`)
	if err != nil {
		return "", err
	}
	return result.Value.String(), nil
}

// value evaluates JavaScript, in which $ and all select elements.
func (p tab) value(expression string) string {
	p.t.Helper()
	return lab.Must(p.eval(expression))(p.t)
}

func (p tab) await(condition string) {
	p.t.Helper()
	lab.Eventually(p.t, patience, func() error {
		if got, err := p.eval("!!(" + condition + ")"); got != "true" {
			text, _ := p.eval("document.body.innerText")
			return errors.Join(fmt.Errorf("%s does not hold in:\n%.3000s", condition, text), err)
		}
		return nil
	})
}

func (p tab) click(selector string) {
	p.t.Helper()
	lab.Check(p.t, lab.Must(p.Timeout(patience).Element(selector))(p.t).Click(proto.InputMouseButtonLeft, 1))
}

func (p tab) clipboard() string {
	p.value(`document.addEventListener('paste', e => { window.pasted = e.clipboardData.getData('text/plain') })`)
	lab.Check(p.t,
		proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeKeyDown, Commands: []string{"paste"}}.Call(p))
	p.await("window.pasted")
	return p.value("window.pasted")
}

func (p tab) prefer(scheme string) {
	lab.Check(p.t,
		proto.EmulationSetEmulatedMedia{
			Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		}.Call(p))
}

// requireFit tries both screens, and keeps pictures. Only a table's own frame may scroll sideways,
// also with text of twice the size, and a finger must be able to hit each control.
func (p tab) requireFit(name string) {
	p.t.Helper()
	const fits = `document.documentElement.scrollWidth <= innerWidth`
	p.onEachScreen(func(s screen) {
		p.value(`document.documentElement.style.fontSize = '200%'`)
		p.await(fits)
		p.value(`document.documentElement.style.fontSize = ''`)
		p.await(fits + ` && all('nav a, h3 a, dt a, summary, button, input').filter(e => e.checkVisibility())` +
			`.every(e => e.offsetHeight >= 44 && e.offsetWidth >= 44)`)
		if *screenshots == "" {
			return
		}
		for _, scheme := range []string{"dark", "light"} {
			p.prefer(scheme)
			lab.WriteFile(p.t, *screenshots, fmt.Sprintf("%s-%d-%s.png", name, s.width, scheme),
				string(lab.Must(p.Screenshot(true, nil))(p.t)))
		}
	})
}
