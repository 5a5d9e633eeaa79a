package e2e

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

var (
	steps = flag.Int("steps", 12, "random faults for each size of cluster")
	seed  = flag.Uint64("seed", 1, "seed of the random faults")

	stalePattern = regexp.MustCompile(
		`^cozystack_ovn_server_stale\{address="tcp:\[(.*)\]:\d+",db="nb",server_id="(.*)"\}`)
)

// settleTime outlasts an election, and a leader's stepping down, at a timer of 1 s.
const settleTime = 3 * time.Second

// chaos does random things to the NB cluster, and knows the truth without cluster/status.
type chaos struct {
	*testing.T
	*lab.Central
	random *rand.Rand
	daemon *lab.Daemon
	frozen map[*lab.Member]bool
	// ids are those in the members' files; retired are those whose file is gone.
	ids     map[*lab.Member]string
	retired []string

	withQuorum, withoutQuorum, staleSeen, stopsTried int
	// delays are from each step until the verdict last became right.
	delays []time.Duration
}

func (c *chaos) reset() {
	c.Reset()
	c.frozen = map[*lab.Member]bool{}
	c.ids = map[*lab.Member]string{}
	c.retired = nil
	for _, m := range c.Members {
		c.ids[m] = m.NB.ServerID()
	}
}

func (c *chaos) pick() *lab.Member { return c.Members[c.random.IntN(len(c.Members))] }

func (c *chaos) awake(m *lab.Member) bool { return m.NB.Running() && !c.frozen[m] }

func (c *chaos) wipe(m *lab.Member) {
	m.NB.Wipe()
	if c.ids[m] != "" {
		c.retired = append(c.retired, c.ids[m])
	}
	c.ids[m], c.frozen[m] = "", false
}

func (c *chaos) rejoin(m *lab.Member) {
	c.wipe(m)
	m.NB.Join()
	c.ids[m] = m.NB.ServerID()
}

func (c *chaos) revive(m *lab.Member) {
	switch {
	case c.frozen[m]:
		m.NB.Thaw()
		c.frozen[m] = false
	case c.ids[m] == "":
		c.rejoin(m)
	case !m.NB.Running():
		m.NB.Start()
	}
}

// kick may fail, as it does without a leader.
func (c *chaos) kick(id string) {
	for _, via := range c.Members {
		if c.awake(via) && via.NB.Is("leader") {
			_, _ = via.NB.Appctl("cluster/kick", "OVN_Northbound", id)
		}
	}
}

func (c *chaos) repair() {
	c.Heal()
	for _, m := range c.Members {
		c.revive(m)
	}
}

func (c *chaos) step() string {
	m := c.pick()
	other := c.pick()
	switch roll := c.random.IntN(16); {
	case roll < 2:
		m.NB.Stop()
		c.frozen[m] = false
		return "kill " + m.Name
	case roll < 4 && c.awake(m):
		m.NB.Freeze()
		c.frozen[m] = true
		return "freeze " + m.Name
	case roll == 4:
		c.Isolate(m)
		return "isolate " + m.Name
	case roll == 5:
		c.Cut(m, other)
		return "cut " + m.Name + " from " + other.Name
	case roll == 6:
		c.wipe(m)
		return "wipe " + m.Name
	case roll == 7 || roll == 8:
		c.rejoin(m)
		return "rejoin " + m.Name
	case roll == 9 && c.ids[m] != "":
		c.kick(c.ids[m])
		return "kick " + m.Name
	case roll == 10 && len(c.retired) > 0:
		c.kick(c.retired[0])
		c.retired = c.retired[1:]
		return "kick a retired server"
	case roll == 11:
		c.revive(m)
		return "revive " + m.Name
	default:
		c.repair()
		return "repair all"
	}
}

func (c *chaos) aWriteCommits() bool {
	var committed atomic.Bool
	var writes sync.WaitGroup
	for _, m := range c.Members {
		if c.awake(m) {
			writes.Go(func() { committed.CompareAndSwap(false, m.NB.Write(1, time.Second) == nil) })
		}
	}
	writes.Wait()
	return committed.Load()
}

// look fails at once on a live server called stale, which is never excusable.
func (c *chaos) look() (quorum, known bool) {
	series := c.daemon.Metrics()
	for name, value := range series {
		if stale := stalePattern.FindStringSubmatch(name); stale != nil && value == 1 {
			c.staleSeen++
			if slices.ContainsFunc(c.Members, func(m *lab.Member) bool {
				return m.IP == stale[1] && c.ids[m] != "" && c.ids[m][:4] == stale[2]
			}) {
				c.Fatalf("%s is alive:\n%s", name, c.daemon.Get("/report.json"))
			}
		}
	}
	value, known := series[`cozystack_ovn_has_quorum{db="nb"}`]
	return value == 1, known
}

// verify needs the exporter to say the same before and after a write that agrees with it.
func (c *chaos) verify() (quorum bool) {
	began := time.Now()
	changed := time.Now()
	last, _ := c.look()
	note := func() (verdict, known bool) {
		verdict, known = c.look()
		if verdict != last {
			last = verdict
			changed = time.Now()
		}
		return verdict, known
	}
	for time.Since(began) < settleTime {
		note()
		time.Sleep(100 * time.Millisecond)
	}
	lab.Eventually(c, patience, func() error {
		before, known := note()
		quorum = c.aWriteCommits()
		if after, _ := note(); !known || before != quorum || after != quorum {
			return fmt.Errorf("a write commits: %t, but:\n%s", quorum, c.daemon.Get("/report.json"))
		}
		return nil
	})
	if delay := changed.Sub(began); delay > time.Millisecond {
		c.delays = append(c.delays, delay.Round(100*time.Millisecond))
	}
	return quorum
}

// tryStopping stops a member that the exporter has called spare for some rounds, and needs a write to commit
// without it.
func (c *chaos) tryStopping(m *lab.Member) {
	series := fmt.Sprintf(`cozystack_ovn_member_ok_to_stop{db="nb",member=%q,node=%q}`, m.Name, m.Node())
	for range 3 {
		if !c.awake(m) || c.daemon.Metrics()[series] != 1 {
			return
		}
		time.Sleep(time.Second)
	}
	promise := c.daemon.Get("/report.json")
	m.NB.Stop()
	lab.Eventually(c, patience, func() error {
		if !c.aWriteCommits() {
			return fmt.Errorf("%s was ok to stop, but no write commits without it:\n%s", m.Name, promise)
		}
		return nil
	})
	m.NB.Start()
	c.stopsTried++
	c.verify()
}

func (c *chaos) footprint() (goroutines, descriptors, mebibytes float64) {
	awaitHealthy(c.T, c.daemon)
	awaitProcesses(c.T, c.Central, len(c.Members))
	series := c.daemon.Metrics()
	return series["go_goroutines"], series["process_open_fds"], c.daemon.MemoryMiB("VmRSS")
}

func TestRandomFaults(t *testing.T) {
	t.Parallel()
	for _, size := range []int{3, 5} {
		t.Run(fmt.Sprint(size, " members"), func(t *testing.T) {
			t.Parallel()
			central, flags := startOVN(t, lab.CentralOptions{Members: size})
			c := &chaos{T: t, Central: central, random: rand.New(rand.NewPCG(*seed, uint64(size)))}
			c.reset()
			c.daemon = exporter().Start(t, append(flags, "--ovn.timeout=1s")...)
			goroutines, descriptors, memory := c.footprint()
			c.run()
			c.reset()
			lab.Eventually(t, patience, func() error {
				g, d, m := c.footprint()
				summary := fmt.Sprintf("goroutines %v to %v, descriptors %v to %v, MiB %.0f to %.0f", goroutines, g,
					descriptors, d, memory, m)
				if g > goroutines+5 || d > descriptors+2 || m > memory+16 {
					return errors.New(summary)
				}
				t.Logf("%d steps with quorum, %d without, %d sightings of a stale server; %s", c.withQuorum,
					c.withoutQuorum, c.staleSeen, summary)
				return nil
			})
			slices.Sort(c.delays)
			if len(c.delays) > 0 {
				t.Logf(
					"%d members stopped on ok_to_stop; %d changes of verdict, right after %s (median) and %s (worst)",
					c.stopsTried, len(c.delays), c.delays[len(c.delays)/2], c.delays[len(c.delays)-1])
			}
			c.daemon.Terminate()
			awaitProcesses(t, central, 0)
		})
	}
}

func (c *chaos) run() {
	for i, lost := 0, 0; i < *steps; i++ {
		c.Logf("step %d: %s", i, c.step())
		if c.verify() {
			c.withQuorum, lost = c.withQuorum+1, 0
			if i%4 == 0 {
				c.tryStopping(c.pick())
			}
			continue
		}
		// Wipes can end a cluster for good, and nothing more is learnt from that one.
		c.withoutQuorum++
		lost++
		if lost == 4 {
			c.reset()
			lost = 0
		}
	}
}
