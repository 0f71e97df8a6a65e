package knowledge

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/passtune/passtune/internal/recipe"
)

// DOT returns the graph as it is saved, in Graphviz's language.
func (g *Graph) DOT() string {
	return g.write("", func(weight float64) string { return "weight=" + number(weight) })
}

// Drawing returns the graph for Graphviz to lay out, with heavy edges thick.
func (g *Graph) Drawing() string {
	most := 0.0
	for _, weight := range g.weights {
		most = max(most, weight)
	}
	const style = "  node [shape=box, style=rounded, fontname=Helvetica]\n  edge [fontname=Helvetica, color=\"#4477aa\"]\n"
	return g.write(style, func(weight float64) string {
		return fmt.Sprintf("label=%s, penwidth=%.1f", number(weight), 0.5+5*weight/most)
	})
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (g *Graph) write(head string, attributes func(weight float64) string) string {
	var text strings.Builder
	text.WriteString("digraph passes {\n" + head)
	for _, from := range g.passes {
		fmt.Fprintf(&text, "  %q [count=%s]\n", from, number(g.counts[from]))
		for _, to := range g.passes {
			if weight := g.Weight(from, to); weight > 0 {
				fmt.Fprintf(&text, "  %q -> %q [%s]\n", from, to, attributes(weight))
			}
		}
	}
	return text.String() + "}\n"
}

// ParseDOT reads a saved graph. An edge without a weight has 1, and a pass without a count 0.
func ParseDOT(text string, c recipe.Catalogue) (*Graph, error) {
	file, err := dot.ParseString(text)
	if err != nil {
		return nil, fmt.Errorf("%w\nA name with a dash or <...> goes in double quotes, as in \"loop-rotate\" -> \"licm\" [weight=2].", err)
	}
	if len(file.Graphs) != 1 || !file.Graphs[0].Directed {
		return nil, errors.New("it must hold one digraph")
	}
	r := dotReader{NewGraph(), c}
	for _, statement := range file.Graphs[0].Stmts {
		switch s := statement.(type) {
		case *ast.NodeStmt:
			count, countErr := attribute(s.Attrs, "count", 0)
			_, err = r.node(s.Node, count)
			err = cmp.Or(err, countErr)
		case *ast.EdgeStmt:
			err = r.edges(s)
		case *ast.Subgraph:
			err = errors.New("subgraphs are not read")
		}
		if err != nil {
			return nil, fmt.Errorf("%.80s: %w", statement, err)
		}
	}
	return r.Graph, nil
}

type dotReader struct {
	*Graph
	catalogue recipe.Catalogue
}

func (r dotReader) node(v ast.Vertex, count float64) (string, error) {
	node, ok := v.(*ast.Node)
	if !ok {
		return "", errors.New("write each edge between two passes, without braces")
	}
	name := strings.Trim(node.ID, `"`)
	passes, err := r.catalogue.Read(name)
	if err = cmp.Or(err, passes.CheckAllowed()); err != nil {
		return "", err
	}
	items := r.catalogue.Split(passes)
	if len(items) == 0 {
		return "", fmt.Errorf("%q runs no pass in today's LLVM", name)
	}
	r.count(items.String(), count)
	return items.String(), nil
}

func (r dotReader) edges(s *ast.EdgeStmt) error {
	weight, weightErr := attribute(s.Attrs, "weight", 1)
	from, err := r.node(s.From, 0)
	for e := s.To; e != nil && err == nil; e = e.To {
		var to string
		if to, err = r.node(e.Vertex, 0); weight > 0 {
			r.weights[edge{from, to}] += weight
		}
		from = to
	}
	return cmp.Or(err, weightErr)
}

func attribute(all []*ast.Attr, key string, usual float64) (float64, error) {
	for _, a := range all {
		if strings.Trim(a.Key, `"`) == key {
			value, err := strconv.ParseFloat(strings.Trim(a.Val, `"`), 64)
			if err != nil || !(value >= 0) || math.IsInf(value, 0) {
				return 0, fmt.Errorf("%s must be a number, 0 or more", key)
			}
			return value, nil
		}
	}
	return usual, nil
}
