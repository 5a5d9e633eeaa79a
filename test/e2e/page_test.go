package e2e

import (
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

func startPage(t *testing.T) (*lab.Cluster, *lab.KubeOVN, *lab.Daemon, tab) {
	cluster := lab.StartHealthyCluster(t)
	network := lab.StartKubeOVN(lab.StartCentral(t, cluster,
		lab.CentralOptions{Namespace: "cozy-kubeovn", RealNames: true}))
	daemon := lab.Launch(t, cluster.Command(string(exporter()), "--ovn.interval=1s"),
		lab.FreeAddress(t)).Await("/-/ready")
	awaitHealthy(t, daemon)
	return cluster, network, daemon, openPage(t, daemon)
}

func TestThePageUpdatesInPlace(t *testing.T) {
	t.Parallel()
	cluster, central, daemon, page := startPage(t)
	page.await(
		`document.title.startsWith('OK') && !$('.wrong') && $('#list-tenants').textContent.includes('tenant-shop')`)

	cluster.BreakCertManager(t)
	page.await(`$('#findings')?.textContent.includes('ImagePullBackOff') && $('#list-chains')`)
	page.click("#list-chains summary")
	page.value(`getSelection().selectAllChildren($('#findings pre')), scrollTo(0, 0)`)
	const readers = `[getSelection().toString(), $('#list-chains').open].join()`
	before := page.value(readers)
	central.Members[2].NB.Join()
	page.await(`$('#findings').textContent.includes('OVNStaleServer') && document.title.startsWith('WARNING')`)
	if after := page.value(readers); after != before || !strings.Contains(after, "describe pod") {
		t.Errorf("the update made %q of %q", after, before)
	}
	page.value(`getSelection().empty(), scrollTo(0, 120), window.was = $('#generated').textContent`)
	page.await(`$('#generated').textContent != window.was && scrollY == 120`)

	report := awaitFindings(t, daemon, nil, "OVNStaleServer", "HelmReleaseStuck")
	page.value(`scrollTo(0, 0)`)
	page.requireFit("broken")
	page.click(".copy")
	if copied := page.clipboard(); strings.TrimSpace(copied)+"\n" != report.Findings[0].Commands() {
		t.Errorf("copied %q", copied)
	}
	page.await(`getSelection().toString().includes('cluster/kick') && $('.copy').textContent == 'Copy'`)
	page.await(`all('#findings p').filter(e => e.textContent.includes('WARNING')).map(e => ` +
		`getComputedStyle(e).fontWeight >= 600).join() == 'true'`)
	page.await(`all('#collectors tr').filter(e => /^(ovn|flux)$/.test(e.cells[0].textContent)).map(e => ` +
		`e.cells[1].textContent).join() == 'warning,warning'`)

	page.click("#findings h3 a")
	page.await(
		`$('.manual h1')?.textContent == 'OVNStaleServer' && $('#current').textContent.includes('cluster/kick') && ` +
			`$('.manual > pre').textContent.includes('server_id=` +
			report.Findings[0].Labels["server_id"] + `')`)
	page.requireFit("runbook")
	page.click(`nav a[href="./"]`)
	page.await(`$('.manual a[href="HelmReleaseStuck"]')`)
	requireContains(t, daemon.Get("/runbooks/OVNStaleServer.md"), "# OVNStaleServer")
}

func TestThePageShowsDangerAndItsOwnAge(t *testing.T) {
	t.Parallel()
	cluster, central, daemon, page := startPage(t)
	brightness := func(scheme string) string {
		page.prefer(scheme)
		return page.value(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] > 128`)
	}
	if brightness("dark") != "false" || brightness("light") != "true" {
		t.Error("the page ignores the colour scheme")
	}
	central.Break(lab.FaultNamed(t, "quorum-lost"))
	page.await(`all('#databases .critical').some(e => e.textContent.includes('NO QUORUM') && ` +
		`getComputedStyle(e).fontWeight >= 600)`)
	page.await(`$('#db-nb').open && $('#overview').textContent.includes('sb: NO QUORUM')`)
	page.await(`$('#list-northd summary').textContent.includes('not checked')`)
	cluster.Apply(t, lab.PoolAtRisk()...)
	page.await(`$('#list-pools summary .critical') && $('#list-pools .grave')`)
	page.requireFit("critical")

	daemon.Signal(syscall.SIGSTOP)
	page.await(`!$('#stale').hidden && document.title.startsWith('STALE') && ` +
		`getComputedStyle($('#verdict')).filter.includes('grayscale')`)
	page.requireFit("stale")
	daemon.Signal(syscall.SIGCONT)
	page.await(`$('#stale').hidden`)

	cluster.APIServer.Kill()
	page.await(`document.title.startsWith('UNKNOWN') && document.body.innerText.split('cannot reach the API ` +
		`server').length == 2`)
	page.requireFit("blind")
}

func TestThePageGroupsAndKeepsHostileTextAsText(t *testing.T) {
	t.Parallel()
	cluster, _, _, page := startPage(t)
	cluster.Apply(t, append(lab.HostileObjects(), lab.DriftedTenant())...)
	for i := range 40 {
		cluster.Apply(t, lab.New("HelmRelease", "tenant-root", fmt.Sprint("hostile-", i),
			lab.Object{"spec": lab.Object{"dependsOn": []any{lab.Object{"name": lab.HostileName}}}}))
	}
	page.await(`all('#findings summary').filter(e => e.textContent.includes('HelmReleaseDependencyMissing × ` +
		`40')).length == 1`)
	page.value(`all('details').forEach(e => e.open = true)`)
	page.await(`document.body.innerText.includes('<img src=x') && !$('img') && $('#list-tenants tbody ` +
		`td').className == 'wrong'`)
	page.requireFit("hostile")
}

func TestClientsThatNeverReadHoldNobodyUp(t *testing.T) {
	t.Parallel()
	_, flags := startOVN(t, lab.CentralOptions{Members: 1})
	daemon := exporter().Start(t, flags...)
	for range 300 {
		client := lab.Must(net.Dial("tcp", daemon.Address))(t)
		t.Cleanup(func() { _ = client.Close() })
		lab.Check(t, client.(*net.TCPConn).SetReadBuffer(1))
		lab.Must(client.Write([]byte(strings.Repeat("GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n", 20))))(t)
	}
	for range 5 {
		time.Sleep(time.Second)
		requireContains(t, daemon.Get("/metrics"), "cozystack_ovn_has_quorum")
	}
}
