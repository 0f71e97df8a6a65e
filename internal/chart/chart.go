// Package chart draws the few kinds of chart that passtune has, as SVG, with gonum/plot. Text and axes take
// the colour of the page around them. It does no I/O.
package chart

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"image/color"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// SVG is a chart as an element of a page.
type SVG []byte

// File returns it as a file of its own, black on white.
func (s SVG) File() []byte {
	return bytes.Replace(s, []byte("<svg "), []byte(`<?xml version="1.0" encoding="UTF-8"?>`+"\n"+`<svg style="color:#000;background:#fff" `), 1)
}

// At this width, letters of fontSize can still be read on a phone.
const width, fontSize, rowHeight = 400, 10.5, 17

// palette shows on white and on black, and to the colour-blind. The first is for what matters most.
var palette = []color.Color{
	color.RGBA{0x1F, 0x7F, 0xD1, 0xFF}, color.RGBA{0xD5, 0x5E, 0x00, 0xFF}, color.RGBA{0x00, 0x9E, 0x73, 0xFF}, color.RGBA{0xCC, 0x79, 0xA7, 0xFF},
	color.RGBA{0xC9, 0x9A, 0x00, 0xFF}, color.RGBA{0x56, 0xB4, 0xE9, 0xFF}, color.RGBA{0x8A, 0x6F, 0xDF, 0xFF},
}

var muted = color.RGBA{0x96, 0x9C, 0xA5, 0xFF}

var letters = font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize}

func lettered(styles ...*text.Style) {
	for _, s := range styles {
		s.Font = letters
	}
}

// ticks are the usual ones, without zeros after the point.
func ticks(low, high float64) []plot.Tick {
	all := plot.DefaultTicks{}.Ticks(low, high)
	for i, t := range all {
		if !t.IsMinor() {
			all[i].Label = strconv.FormatFloat(t.Value, 'g', 7, 64)
		}
	}
	return all
}

func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor, p.X.Label.Text, p.Y.Label.Text = nil, label(x, 70), label(y, 46)
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(ticks), plot.TickerFunc(ticks)
	p.X.Label.Padding, p.Y.Label.Padding = 4, 4
	lettered(&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label)
	return p
}

// label returns users' text as one line of at most so many letters, all of which XML allows.
func label(s string, most int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, s))
	if len(runes) > most {
		return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2+1:])
	}
	return string(runes)
}

func labels(at plotter.XYs, texts []string, align text.XAlignment) (*plotter.Labels, error) {
	l, err := plotter.NewLabels(plotter.XYLabels{XYs: at, Labels: texts})
	for i := 0; err == nil && i < len(texts); i++ {
		lettered(&l.TextStyle[i])
		l.TextStyle[i].XAlign, l.TextStyle[i].YAlign = align, -0.4
	}
	return l, err
}

// key is a line of a legend.
type key struct {
	name  string
	shape plot.Thumbnailer
}

var (
	styleAttribute = regexp.MustCompile(`style="[^"]*"`)
	textEnd        = regexp.MustCompile(`>[^<>]+</text>`)
)

// fitted gives the end of a text element the width that it was laid out with, which another font would not keep to.
func fitted(end []byte) []byte {
	face := font.DefaultCache.Lookup(letters, fontSize)
	content := html.UnescapeString(string(end[1 : len(end)-len("</text>")]))
	return fmt.Appendf(nil, ` textLength="%.1f" lengthAdjust="spacingAndGlyphs"%s`, face.Width(content).Points(), end)
}

// render draws a plot of some height, with a legend of two columns below it.
func render(p *plot.Plot, height vg.Length, keys []key) (SVG, error) {
	const margin = 6
	rows := (len(keys) + 1) / 2
	below := vg.Length(rows) * rowHeight
	canvas := vgsvg.New(width, height+below)
	whole := draw.New(canvas)
	p.Draw(draw.Crop(whole, 2, -2*margin, below+margin, -margin))
	for column := range min(2, len(keys)) {
		legend := plot.NewLegend()
		lettered(&legend.TextStyle)
		legend.Top, legend.Left, legend.Padding, legend.ThumbnailWidth = true, true, 3, 14
		for i := column; i < len(keys); i += 2 {
			legend.Add(label(keys[i].name, 34), keys[i].shape)
		}
		legend.Draw(draw.Crop(whole, margin+vg.Length(column)*width/2, 0, 0, -height))
	}
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	_, svg, _ := bytes.Cut(out.Bytes(), []byte("<svg "))
	inherit := strings.NewReplacer("#000000", "currentColor", "font-family:Liberation Sans", "font-family:Liberation Sans,Arial,Helvetica,sans-serif")
	svg = styleAttribute.ReplaceAllFunc(svg, func(style []byte) []byte { return []byte(inherit.Replace(string(style))) })
	return append([]byte(`<svg fill="currentColor" `), textEnd.ReplaceAllFunc(svg, fitted)...), err
}

// Style is how a series is drawn.
type Style int

// The styles.
const (
	Steps Style = iota // each value holds until the next
	Line
	Level // a grey, dashed line
	Cloud // small grey dots
	Marks // large dots
)

// Series is some points with a name for the legend and, as Marks, perhaps one each.
type Series struct {
	Name   string
	Style  Style
	Points plotter.XYs
	Labels []string
}

// Curves draws series against two axes. If top is not 0, the second axis ends there.
func Curves(x, y string, top float64, all ...Series) (SVG, error) {
	p := newPlot(x, y)
	var keys []key
	var named Series
	coloured := 0
	for _, s := range all {
		if len(s.Points) == 0 {
			continue
		}
		line, dots, err := plotter.NewLinePoints(s.Points)
		if err != nil {
			return nil, err
		}
		line.Color, line.Width, dots.Shape, dots.Color, dots.Radius = muted, 1.6, draw.CircleGlyph{}, muted, 1.1
		if s.Style != Level && s.Style != Cloud {
			line.Color, dots.Color, dots.Radius = palette[coloured%len(palette)], palette[coloured%len(palette)], 3.2
			coloured++
		}
		if s.Style == Level || coloured > len(palette) {
			line.Dashes = []vg.Length{4, 3}
		}
		if s.Style == Steps {
			line.StepStyle = plotter.PostStep
		}
		if s.Style == Cloud || s.Style == Marks {
			p.Add(dots)
			keys = append(keys, key{s.Name, dots})
		} else {
			p.Add(line)
			keys = append(keys, key{s.Name, line})
		}
		if len(s.Labels) > 0 {
			named.Points, named.Labels = append(named.Points, s.Points...), append(named.Labels, s.Labels...)
		}
	}
	if len(named.Labels) > 0 {
		names, err := labels(named.Points, apart(p, named), text.XLeft)
		if err != nil {
			return nil, err
		}
		names.Offset.X = 5
		p.Add(names)
	}
	p.Y.Max = min(p.Y.Max, cmp.Or(top, p.Y.Max))
	room := (p.Y.Max - p.Y.Min) / 30
	p.Y.Min, p.Y.Max = p.Y.Min-room, p.Y.Max+room
	return render(p, 235, keys)
}

// apart returns a series' labels without those that would cover an earlier one.
func apart(p *plot.Plot, s Series) []string {
	const across, down = 0.2, 0.055 // about the shares of the plot that a label takes
	texts := slices.Clone(s.Labels)
	for i, a := range s.Points {
		for j, b := range s.Points[:i] {
			if texts[j] != "" && math.Abs(a.X-b.X) <= across*(p.X.Max-p.X.Min) && math.Abs(a.Y-b.Y) <= down*(p.Y.Max-p.Y.Min) {
				texts[i] = ""
			}
		}
	}
	return texts
}
