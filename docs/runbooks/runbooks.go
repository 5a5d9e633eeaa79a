// Package runbooks carries the runbooks into the binary, so that the status
// page can link to them when nothing else is reachable.
package runbooks

import "embed"

// Files holds one page for each alert, named after it.
//
//go:embed *.md
var Files embed.FS
