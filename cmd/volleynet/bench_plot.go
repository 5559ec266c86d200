package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/volley-hpc/volley/internal/netbench"
)

func checkPlotName(path string) error {
	if path != "" && !slices.Contains([]string{".svg", ".png", ".pdf"}, filepath.Ext(path)) {
		return fmt.Errorf("the plot's name, %s, does not end in .svg, .png or .pdf", path)
	}
	return nil
}

// plotRows draws time against size, with a line for each operation that has a size.
func plotRows(path string, ranks int, rows []netbench.Row) error {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = fmt.Sprintf("%d ranks", ranks), "bytes", "median time (µs)"
	p.Legend.Top, p.Legend.Left = true, true
	lines := 0
	for _, op := range netbench.Names() {
		var points plotter.XYs
		for _, row := range rows {
			if row.Op == op && row.Bytes > 0 {
				points = append(points, plotter.XY{X: float64(row.Bytes), Y: max(row.Median, 0.001)})
			}
		}
		if points == nil {
			continue
		}
		line, marks, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		line.Color, line.Dashes = plotutil.Color(lines), plotutil.Dashes(lines/len(plotutil.DefaultColors))
		marks.Color, marks.Shape = line.Color, plotutil.Shape(lines)
		p.Add(line, marks)
		p.Legend.Add(op, line, marks)
		lines++
	}
	if lines == 0 {
		return errors.New("nothing to plot: no operation had a size")
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
		axis.Min, axis.Max = axis.Min/1.5, axis.Max*1.5
	}
	return p.Save(22*vg.Centimeter, 15*vg.Centimeter, path)
}
