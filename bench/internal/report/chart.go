package report

import (
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"strings"
)

// WriteChart draws, as SVG, the ratio of each row that has a factor to meet.
// The scale is logarithmic, and a bar to the left of 1x is a loss.
func WriteChart(w io.Writer, rows []Row) error {
	const (
		width, left, right = 900.0, 480.0, 830.0
		top, step, bar     = 56.0, 24.0, 16.0
	)
	var shown []Row
	low, high := 0.0, 1.0 // Powers of ten.
	for _, row := range rows {
		if ratio, ok := row.ratio(); ok && row.Factor > 0 {
			shown = append(shown, row)
			low = min(low, math.Floor(math.Log10(ratio)))
			high = max(high, math.Ceil(math.Log10(max(ratio, row.Factor))))
		}
	}
	if len(shown) == 0 {
		return errors.New("no row compares the two sides")
	}
	x := func(ratio float64) float64 { return left + (right-left)*(math.Log10(ratio)-low)/(high-low) }
	bottom := top + step*float64(len(shown))

	var svg strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" font-family="sans-serif" font-size="13" fill="#1f2328">`, width, bottom+32)
	draw(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	draw(`<text x="16" y="30" font-size="16" font-weight="bold">How many times less Ramjet needs than Upjet</text>`)
	draw(`<text x="%.0f" y="30" text-anchor="end" fill="#59636e">Medians; a black mark is the target</text>`, width-16)
	for power := low; power <= high; power++ {
		ratio := math.Pow(10, power)
		draw(`<path d="M%.1f %.0fV%.0f" stroke="#d1d9e0"/>`, x(ratio), top-6, bottom)
		draw(`<text x="%.1f" y="%.0f" text-anchor="middle" fill="#59636e">%sx</text>`, x(ratio), bottom+18, number(ratio))
	}
	for i, row := range shown {
		ratio, _ := row.ratio()
		y, color := top+step*float64(i), "#0969da"
		if ratio < row.Factor {
			color = "#d1860b"
		}
		draw(`<text x="%.0f" y="%.0f" text-anchor="end">%s</text>`, left-10, y+13, html.EscapeString(strings.ReplaceAll(row.Work, "`", "")))
		draw(`<rect x="%.1f" y="%.0f" width="%.1f" height="%.0f" fill="%s"/>`, x(min(ratio, 1)), y, math.Abs(x(ratio)-x(1)), bar, color)
		draw(`<path d="M%.1f %.0fv%.0f" stroke="#1f2328" stroke-width="2"/>`, x(row.Factor), y-2, bar+4)
		draw(`<text x="%.1f" y="%.0f">%sx</text>`, x(max(ratio, row.Factor))+6, y+13, number(ratio))
	}
	draw(`</svg>`)
	_, err := io.WriteString(w, svg.String())
	return err
}
