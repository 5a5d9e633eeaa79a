package ovn

import (
	"testing"

	"cozystack-exporter/ovn/internal/raft"
	"cozystack-exporter/ovn/internal/status"
)

func TestTheMatrixAgreesWithTheJudgeAboutALink(t *testing.T) {
	rows := []status.Row{{ID: "aaaa", Self: true}, {ID: "bbbb", Connected: true}}
	for up, want := range map[bool]string{true: "linked", false: "no link"} {
		db := raft.Database{
			Members: []raft.Member{{Name: "a", View: &status.View{Servers: rows}}},
			Servers: []raft.Server{{ID: "bbbb", Member: "b"}},
			Links:   []raft.Link{{Member: "b", Peer: "a", Up: up}},
		}
		if row := matrixOf(db).Rows[0]; row.Cells[1] != want || row.Trouble == up {
			t.Errorf("a link that is up=%t shows as %+v", up, row)
		}
	}
}
