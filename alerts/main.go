// This program writes the PrometheusRule files, from the catalogue of checks,
// into the directory that it is given.
package main

import (
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: alerts DIRECTORY")
	}
	for name, content := range ruleFiles() {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), []byte(content), 0o600); err != nil {
			log.Fatal(err)
		}
	}
}
