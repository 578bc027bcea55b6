// Package report presents measurements as a Markdown table and an SVG chart.
package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Samples are the repeats of one measurement.
type Samples []float64

// Median returns the middle sample. There must be at least one.
func (s Samples) Median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// A Row is one figure, where less is better.
type Row struct {
	Work, Unit string
	// Upjet is empty where only Ramjet is measured.
	Upjet, Ramjet Samples
	// Factor is how many times less than Upjet's the figure is meant to be.
	Factor float64 `json:",omitempty"`
	// Limit is what the figure is meant to stay within.
	Limit *float64 `json:",omitempty"`
}

// Pool returns the later rows, each with the samples of the earlier row for the same work too.
func Pool(earlier, later []Row) []Row {
	pooled := slices.Clone(later)
	for i, row := range later {
		if at := slices.IndexFunc(earlier, func(r Row) bool { return r.Work == row.Work }); at >= 0 {
			pooled[i].Upjet, pooled[i].Ramjet = slices.Concat(earlier[at].Upjet, row.Upjet), slices.Concat(earlier[at].Ramjet, row.Ramjet)
		}
	}
	return pooled
}

// ratio returns how many times less Ramjet needs, if that is a number.
func (r Row) ratio() (float64, bool) {
	if len(r.Upjet) == 0 || len(r.Ramjet) == 0 || r.Ramjet.Median() == 0 || r.Upjet.Median() == 0 {
		return 0, false
	}
	return r.Upjet.Median() / r.Ramjet.Median(), true
}

func (r Row) verdict() string {
	var target string
	var met bool
	switch {
	case len(r.Ramjet) == 0:
		return ""
	case r.Limit != nil:
		target, met = r.withUnit("at most "+number(*r.Limit)), r.Ramjet.Median() <= *r.Limit
	case r.Factor > 0 && len(r.Upjet) > 0:
		target, met = number(r.Factor)+"x", r.Upjet.Median() >= r.Factor*r.Ramjet.Median()
	default:
		return ""
	}
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

func (r Row) withUnit(text string) string { return strings.TrimSpace(text + " " + r.Unit) }

// cell shows the median, and the range where the samples differ.
func (r Row) cell(s Samples) string {
	if len(s) == 0 {
		return ""
	}
	median := r.withUnit(number(s.Median()))
	if low, high := number(slices.Min(s)), number(slices.Max(s)); low != high {
		return fmt.Sprintf("%s (%s–%s)", median, low, high)
	}
	return median
}

// number keeps three significant digits, or all before the point.
func number(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

// WriteTable writes rows as a Markdown table.
func WriteTable(w io.Writer, rows []Row) error {
	var table strings.Builder
	table.WriteString("| Work | Upjet | Ramjet | Ratio | Target |\n|---|--:|--:|--:|---|\n")
	for _, row := range rows {
		var ratio string
		if value, ok := row.ratio(); ok {
			ratio = number(value) + "x"
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s |\n", row.Work, row.cell(row.Upjet), row.cell(row.Ramjet), ratio, row.verdict())
	}
	_, err := io.WriteString(w, table.String())
	return err
}
