// This program writes the Grafana dashboards into the directory that it is given.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: dashboards DIRECTORY")
	}
	for name, b := range dashboards() {
		text, err := render(b)
		if err == nil {
			err = os.WriteFile(filepath.Join(os.Args[1], name), text, 0o600)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func dashboards() map[string]*builder {
	return map[string]*builder{
		"ovn.json":       ovnDashboard(),
		"upgrades.json":  upgradesDashboard(),
		"workloads.json": workloadsDashboard(),
		"storage.json":   storageDashboard(),
		"fleet.json":     fleetDashboard(),
	}
}

func render(b *builder) ([]byte, error) {
	built, err := b.Build()
	if err != nil {
		return nil, err
	}
	for i, item := range built.Panels {
		if id := uint32(i + 1); item.Panel != nil {
			item.Panel.Id = &id
		} else {
			item.RowPanel.Id = id
		}
	}
	text, err := json.MarshalIndent(built, "", "  ")
	return append(text, '\n'), err
}
