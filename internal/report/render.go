package report

import (
	"bytes"
	_ "embed" // the page's template
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/passtune/passtune/internal/chart"
)

// generator marks a page as passtune's.
const generator = `<meta name="generator" content="passtune">`

//go:embed page.html
var page string

// HTML returns the page. It has no script, and loads nothing.
func (r *Report) HTML() ([]byte, error) {
	t, err := template.New("page").Funcs(template.FuncMap{
		"inline": func(svg chart.SVG) template.HTML { return template.HTML(svg) }, // its library has escaped the text in it
		"file": func(svg chart.SVG) template.URL {
			return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.File()))
		},
	}).Parse(page)
	var out bytes.Buffer
	if err == nil {
		err = t.Execute(&out, r)
	}
	return bytes.ToValidUTF8(out.Bytes(), []byte("\uFFFD")), err
}

// Print writes a table for a terminal, if it has rows. Unless all is flush left, the figures are flush right.
func (t *Table) Print(to io.Writer, flushLeft bool) {
	if len(t.Rows) == 0 {
		return
	}
	rows, widths := slices.Concat([][]string{t.Head}, t.Rows), make([]int, t.Texts)
	for _, row := range rows {
		for j := range widths {
			widths[j] = max(widths[j], len([]rune(row[j])))
		}
	}
	table, end := tabwriter.NewWriter(to, 0, 0, 2, ' ', tabwriter.AlignRight), "\t\n"
	if flushLeft {
		table, end, widths = tabwriter.NewWriter(to, 0, 0, 2, ' ', 0), "\n", nil
	}
	for _, row := range rows {
		row = slices.Clone(row)
		for j, width := range widths {
			row[j] = fmt.Sprintf("%-*s", width, row[j])
		}
		fmt.Fprint(table, strings.Join(row, "\t"), end)
	}
	_ = table.Flush() // the caller's next write fails too
}

var (
	// markup is what Markdown or GitHub would act on. A word joiner keeps a name or a number from becoming a link.
	markup    = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;", "&", "&amp;", "|", `\|`, "~", `\~`, "$", `\$`, "@", "@&#8288;", "#", "\\#&#8288;", "://", ":&#8288;//")
	backticks = regexp.MustCompile("`+")
)

func plain(text string) string { return markup.Replace(strings.Join(strings.Fields(text), " ")) }

func fenced(code string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(code, -1) {
		fence = max(fence, run+"`")
	}
	return fence + "\n" + strings.TrimRight(code, "\n") + "\n" + fence + "\n\n"
}

// Markdown returns what a pull request needs: the verdict, and the sections that back it, without charts.
func (r *Report) Markdown() string {
	var out strings.Builder
	for _, p := range r.Parts {
		fmt.Fprintf(&out, "## passtune: %s\n\n**%s**\n\n", plain(p.Title), plain(p.Verdict))
		for _, warning := range p.Warnings {
			fmt.Fprintf(&out, "> %s\n\n", plain(warning))
		}
		if p.Apply != "" {
			out.WriteString(fenced(p.Apply))
		}
		for _, s := range p.Sections {
			for i := 0; s.Brief && i < len(s.Blocks); i++ {
				if i == 0 {
					fmt.Fprintf(&out, "### %s\n\n", plain(s.Heading))
				}
				b := s.Blocks[i]
				if i > 0 && s.Blocks[i-1].Chart != nil { // it stands in for the chart, so it is not folded
					b.Name = ""
				}
				out.WriteString(b.markdown())
			}
		}
	}
	return strings.ToValidUTF8(strings.TrimSuffix(out.String(), "\n"), "\uFFFD")
}

func (b Block) markdown() string {
	const mostRows = 20
	var lines []string
	switch {
	case b.Text != "":
		lines = append(lines, plain(b.Text))
	case b.Table != nil:
		row := func(cells []string) string {
			cells = slices.Clone(cells)
			for j, cell := range cells {
				cells[j] = plain(cell)
			}
			return "| " + strings.Join(cells, " | ") + " |"
		}
		lines = append(lines, row(b.Table.Head), "|"+strings.Repeat("---|", b.Table.Texts)+strings.Repeat("--:|", len(b.Table.Head)-b.Table.Texts))
		for _, cells := range b.Table.Rows[:min(len(b.Table.Rows), mostRows)] {
			lines = append(lines, row(cells))
		}
		if n := len(b.Table.Rows); n > mostRows {
			lines = append(lines, "", "The page has more rows.")
		}
		if b.Name != "" {
			lines = slices.Concat([]string{"<details><summary>" + b.Name + "</summary>", ""}, lines, []string{"", "</details>"})
		}
	}
	for _, item := range b.List {
		lines = append(lines, "- "+plain(item))
	}
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n\n"
}
