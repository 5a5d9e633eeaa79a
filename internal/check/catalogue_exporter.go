package check

import "time"

// The checks about the exporter itself.
const (
	ObjectNotJudged           Name = "ObjectNotJudged"
	CozystackExporterDown     Name = "CozystackExporterDown"
	CozystackCollectorFailing Name = "CozystackCollectorFailing"
)

func exporterChecks() []Definition {
	return []Definition{
		{
			Name:      ObjectNotJudged,
			Severity:  Warning,
			Wait:      15 * time.Minute,
			Labels:    "collector subject reason",
			Gauge:     "cozystack_object_not_judged",
			Condition: "== 1",
			Help:      "1 if something that a check needs is malformed, past a limit or gone.",
			Shared:    true,
			Summary:   "Something that a check needs cannot be used.",
			Description: "The <collector> collector cannot judge <subject> (<reason>), " +
				"so a fault there would go unseen.",
			Subject: "<collector>/<subject>",
		},
		{
			Name: CozystackExporterDown, Severity: Warning, Wait: 5 * time.Minute,
			Query: `# A target that has vanished has no "up" at all, so compare with the last day.
max without (REPLICA) (max_over_time(up{job=~".*cozystack-exporter.*"}[1d]))
unless
max without (REPLICA) (up{job=~".*cozystack-exporter.*"}) == 1`,
			Summary:     "The Cozystack exporter is down.",
			Description: "No replica of <job> can be scraped, so none of its alerts can fire.",
			Subject:     "<job>",
		},
		{
			Name: CozystackCollectorFailing, Severity: Warning, Wait: 5 * time.Minute,
			Query: `max without (REPLICA) (
  last_over_time(cozystack_exporter_collector_success[3m])
) == 0`,
			Summary:     "A collector of the Cozystack exporter cannot see.",
			Description: "The <collector> collector cannot read its source, so none of its alerts can fire.",
			Subject:     "<collector>",
		},
	}
}
