package ovn

import "testing"

func TestTheMatrixAgreesWithTheJudgeAboutALink(t *testing.T) {
	rows := []Row{{ID: "aaaa", Self: true}, {ID: "bbbb", Connected: true}}
	for up, want := range map[bool]string{true: "linked", false: "no link"} {
		db := Database{
			Members: []Member{{Name: "a", View: &View{Servers: rows}}}, Servers: []Server{{ID: "bbbb", Member: "b"}},
			Links: []Link{{Member: "b", Peer: "a", Up: up}},
		}
		if row := db.matrix().Rows[0]; row.Cells[1] != want || row.Trouble == up {
			t.Errorf("a link that is up=%t shows as %+v", up, row)
		}
	}
}
