package report

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var rows = []Row{
	{Work: "Time <a>", Unit: "s", Upjet: Samples{90, 100, 1000}, Ramjet: Samples{5, 4, 6}, Factor: 10},
	{Work: "Memory", Unit: "MiB", Upjet: Samples{100}, Ramjet: Samples{150, 250}, Factor: 2},
	{Work: "Writes", Upjet: Samples{1}, Ramjet: Samples{0}, Limit: new(0.0)},
	{Work: "Alone", Unit: "ms", Ramjet: Samples{1.23456}, Factor: 100},
}

func TestTableJudgesMedians(t *testing.T) {
	var got strings.Builder
	if err := WriteTable(&got, rows); err != nil {
		t.Fatal(err)
	}
	want := `| Work | Upjet | Ramjet | Ratio | Target |
|---|--:|--:|--:|---|
| Time <a> | 100 s (90–1000) | 5 s (4–6) | 20x | 10x: met |
| Memory | 100 MiB | 200 MiB (150–250) | 0.5x | 2x: **missed** |
| Writes | 1 | 0 |  | at most 0: met |
| Alone |  | 1.23 ms |  |  |
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("table (-want +got):\n%s", diff)
	}
}

func TestChartShowsWinsAndLosses(t *testing.T) {
	var svg strings.Builder
	if err := WriteChart(&svg, rows); err != nil {
		t.Fatal(err)
	}
	var chart struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(svg.String()), &chart); err != nil {
		t.Fatal(err)
	}
	want := []string{"0.1x", "1x", "10x", "100x", "Time <a>", "20x", "Memory", "0.5x"}
	if diff := cmp.Diff(want, slices.Delete(chart.Texts, 0, 2)); diff != "" {
		t.Errorf("labels (-want +got):\n%s", diff)
	}
}

func TestPoolJoinsOnlyTheSameWork(t *testing.T) {
	got := Pool(rows, []Row{{Work: "Memory", Upjet: Samples{1}, Ramjet: Samples{2}}, {Work: "New", Ramjet: Samples{3}}})
	want := []Row{{Work: "Memory", Upjet: Samples{100, 1}, Ramjet: Samples{150, 250, 2}}, {Work: "New", Ramjet: Samples{3}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
}
