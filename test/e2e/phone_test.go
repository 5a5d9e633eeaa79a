package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

// brokenWords finds the words in tables that are wrapped in their middle. After a hyphen, a dot or a slash is fine.
const brokenWords = `all('td, th, td *').flatMap(e => [...e.childNodes])
  .filter(node => node.nodeType == Node.TEXT_NODE)
  .flatMap(node => [...node.data.matchAll(/\w+/g)].filter(word => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return new Set([...range.getClientRects()].map(box => box.top)).size > 1;
  })).join()`

func TestThePageLeadsWithWhatMatters(t *testing.T) {
	t.Parallel()
	cluster, central, _, page := startPage(t)
	central.RunApps()
	lab.StartLinstor(t, cluster, shopStorage("uUU"))
	central.AddDaemons(lab.LinstorNode)
	page.await(`document.title.startsWith('OK') && /6 ready[^]*2 ok[^]*15 ok/.test($('#overview').textContent)`)
	page.onEachScreen(func(screen) {
		for _, db := range []string{"nb", "sb"} {
			leads := func(m *lab.Member) bool { return m.DB(db).Is("leader") }
			leader := central.Members[slices.IndexFunc(central.Members, leads)].Name
			page.await(fmt.Sprintf(`all('#overview span').some(e => e.textContent == '%s: %s' && `+
				`e.getBoundingClientRect().right <= innerWidth && e.getClientRects().length == 1)`, db, leader))
		}
		page.await(`scrollY == 0 && $('#verdict').getBoundingClientRect().bottom <= innerHeight && !$('details[open]')`)
	})
	page.requireFit("healthy")

	cluster.KillWorker(t)
	page.await(`$('dt.critical')?.textContent == 'Nodes' && $('#overview').textContent.includes('7 down, 5 degraded')`)
	page.await(`$('h1').textContent.includes('19 symptoms')`)
	page.onEachScreen(func(screen) { page.await(`$('#findings h3').getBoundingClientRect().bottom <= innerHeight`) })
	page.requireFit("dead-node")
	page.visit("/?tenant=tenant-shop", "#list-applications")
	page.await(
		`$('#list-applications').open && all('dt').length == 1 && !document.body.innerText.includes('tenant-news')`)
	page.requireFit("tenant")
}

func TestThePageKeepsWordsWholeAndTheReadersPlace(t *testing.T) {
	t.Parallel()
	cluster, _, _, page := startPage(t)
	for i := range 9 {
		cluster.Apply(t, lab.NewDriftedTenant(fmt.Sprint("tenant-t", i))...)
	}
	page.await(`$('#findings summary')?.textContent.includes('TenantHashDrift (output) × 9')`)
	page.click("#findings summary")
	const seventh = "#findings article:nth-of-type(7)"
	page.onEachScreen(func(screen) {
		page.value(`$('` + seventh + `').scrollIntoView({block: 'center'})`)
		top := page.value(`Math.round($('` + seventh + `').getBoundingClientRect().top)`)
		page.value(`$('` + seventh + ` h3 a').click()`)
		page.await(`$('.manual h1')?.textContent == 'TenantHashDrift' && document.readyState == 'complete'`)
		if broken := page.value(brokenWords); broken != "" {
			t.Errorf("broken words: %s", broken)
		}
		lab.Check(t, page.NavigateBack())
		page.await(`$('#findings details')?.open && Math.abs($('` + seventh + `').getBoundingClientRect().top - ` +
			top + `) < 2`)
	})
	for _, route := range []string{"/runbooks/", "/runbooks/NoSuchThing"} {
		page.visit(route, `a[href="OVNSplitBrain"]`)
		page.onEachScreen(func(screen) {
			if broken := page.value(brokenWords); broken != "" {
				t.Errorf("%s has broken words: %s", route, broken)
			}
		})
	}
	page.requireFit("index")
}

func TestThePagesFilter(t *testing.T) {
	t.Parallel()
	cluster, _, _, page := startPage(t)
	cluster.Apply(t, lab.DriftedTenant())
	page.await(`$('#list-tenants[open] .wrong')`)
	const shown = `all('.list tbody tr').filter(e => e.checkVisibility()).map(e => e.closest('.list').id).join()`
	const unfolded = `all('.list[open]').map(e => e.id).join()`
	page.onEachScreen(func(screen) {
		page.typeFilter("no-such-thing")
		page.await(`$('#no-match').checkVisibility() && ` + shown + ` == ''`)
		page.typeFilter("tenant-shop drift")
		page.await(shown + ` == 'list-tenants' && !$('#no-match').checkVisibility()`)
		if summary := page.value(`$('#list-tenants summary').innerText`); strings.TrimSpace(
			summary) != "Tenants 1 of 2 shown" {
			t.Errorf("the summary is %q", summary)
		}
		page.typeFilter("tenant-shop/kubernetes-prod")
		page.await(shown + `.includes('list-pools')`)
		page.typeFilter("")
		page.await(unfolded + ` == 'list-tenants' && all('.list').every(e => e.checkVisibility())`)
	})

	page.typeFilter("drift")
	cluster.APIServer.Kill()
	page.await(`document.title.startsWith('UNKNOWN') && !$('.list')`)
	cluster.StartAPIServer(t)
	page.await(`$('#filter').value == 'drift' && ` + shown + ` == 'list-tenants'`)
}
