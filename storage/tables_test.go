package storage

import (
	"strings"
	"testing"

	"cozystack-exporter/internal/files"
)

const someTables = `
+------------------------------------------------+
| Node | NodeType  | Addresses        | State   |
|================================================|
| n0   | SATELLITE | 192.0.2.1 (SSL)  | Online  |
| n1   | SATELLITE | 192.0.2.2 (SSL)  | OFFLINE(VERSION MISMATCH) |
+------------------------------------------------+
| StoragePool | Node | Driver   | FreeCapacity | TotalCapacity | State |
| none        | n0   | DISKLESS |              |               | Ok    |
| data        | n0   | ZFS_THIN | 20.48 GiB    | 1 TiB         | Ok    |
ERROR: prose | follows
| ResourceName | Node | Layers       | Usage  | Conns | State    |
| a            | n0   | DRBD,STORAGE | InUse  | Ok    | UpToDate |
| a            | n1   | DRBD,STORAGE |        |       | Unknown  |
`

func briefOfTables(t *testing.T, text string) string {
	l, err := listsOf([]files.Text{{Text: text}})
	if err != nil {
		return err.Error()
	}
	return brief(t, &snapshot{lists: l, namespace: "cozy-linstor"})
}

func TestTablesAsPeopleSendThem(t *testing.T) {
	for _, text := range []string{
		someTables, strings.ReplaceAll(someTables, "|", "┊"), strings.ReplaceAll(someTables, "\n", "\n\n>   "),
	} {
		if got := briefOfTables(t, text); got != "thin_full SatelliteOffline" {
			t.Errorf("got %q from%s", got, text)
		}
	}
}

func TestTheStatesOfATable(t *testing.T) {
	const first = "\n| ResourceName | Node | Conns | State |\n| a | n0 | Ok | UpToDate |\n| a | n1 | "
	for rest, want := range map[string]string{
		"Ok | Resizing, UpToDate |":     "",
		"Ok | TieBreaker |":             "",
		"Ok | Diskless |":               "",
		"Ok | Diskless, SkipDisk (R) |": causeDiskFailed,
		"Ok | SyncTarget(41.20%) |":     "~sync",
		"Ok | Outdated |":               causeOutdated,
		" | INACTIVE |":                 "",
		"StandAlone(n0) | UpToDate |":   causeStandAlone,
		"StandAlone(n0) | DELETING |":   "",
		"Connecting(x,n0) | UpToDate |": causeDisconnected,
		"Ok | UpTo":                     ": a row of a table of LINSTOR is cut off, or wrapped",
	} {
		if got := briefOfTables(t, first+rest); got != want {
			t.Errorf("%s: got %q, want %q", rest, got, want)
		}
	}
}
