package files

import "fmt"

// The limits on input. They are above what a cluster with 10,000 releases gives, and together keep
// the program under 512 MiB. A real support bundle has some thousand files and some hundred MB,
// nearly all of it logs, and compresses about 20 to 1.
const (
	maxFileMiB = 128
	// maxKeptMiB and maxObjects are for all files together. A row counts as an object.
	maxKeptMiB = 128
	maxObjects = 100_000
	// maxFailing is for those that are not Ready, each of which can become a finding.
	maxFailing = 50_000
	// These two bound the text of one file that is no YAML or JSON.
	maxOtherLines = 500_000
	maxOtherMiB   = 32
	// maxDocument bounds one object, with its aliases expanded. etcd holds none over 1.5 MiB.
	maxDocument = 8 << 20
	// maxValues bounds one object in YAML, whose parser takes some hundred bytes for each.
	maxValues = 300_000
	// maxNesting is for lists in lists, and for archives in archives.
	maxNesting  = 3
	maxFiles    = 200_000
	maxUnpacked = 8 << 30
	// maxRatio applies past ratioFrom. gzip reaches 1,030 on a run of one byte, and about 400 on one repeated line.
	maxRatio, ratioFrom = 700, 128 << 20
)

// limitError ends the reading even inside a folder, where other damage is a finding.
type limitError struct{ error }

func pastLimit(format string, args ...any) error { return limitError{fmt.Errorf(format, args...)} }

// usage is what all files have taken so far.
type usage struct {
	files, items, failing, kept int
	unpacked                    int64
}

func (u *usage) countFile() error {
	u.files++
	if u.files > maxFiles {
		return pastLimit("more than the limit of %d files", maxFiles)
	}
	return nil
}

// keep counts an object, a row or a text that stays in memory.
func (u *usage) keep(bytes int) error {
	u.items++
	u.kept += bytes
	switch {
	case u.items > maxObjects:
		return pastLimit("more than the limit of %d objects and rows", maxObjects)
	case u.failing > maxFailing:
		return pastLimit("more than the limit of %d objects and rows that are not Ready", maxFailing)
	case u.kept > maxKeptMiB<<20:
		return pastLimit("the objects together are larger than the limit of %d MiB", maxKeptMiB)
	default:
		return nil
	}
}
