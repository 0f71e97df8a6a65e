package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/textfile"
)

func graphCommand() *cobra.Command {
	var llvm, save, draw string
	cmd := &cobra.Command{
		Use:   "graph [flags] [SOURCE...]",
		Short: "Build, save and draw the graph of passes that itergraph and sa-graph follow",
		Long: "Count how often each pass follows each other in good sequences, and print that graph in Graphviz's language.\n" +
			"A SOURCE is a file with one sequence a line, a recipe, a saved graph, or a folder with studies in it.\n" +
			"Without any, the sequences are those of -O2, -O3, -Os and -Oz.",
		Example: "  passtune graph studies/ --save passes.dot --draw passes.svg\n  passtune tune --strategy itergraph:graph=passes.dot main.c",
		RunE: func(cmd *cobra.Command, sources []string) error {
			if _, err := applyConfig(cmd); err != nil {
				return err
			}
			format := strings.TrimPrefix(filepath.Ext(draw), ".")
			if draw != "" && !slices.Contains([]string{"svg", "png", "pdf"}, format) {
				return fmt.Errorf("--draw %s: the name must end in .svg, .png or .pdf", draw)
			}
			if old, err := textfile.Read(save, maxPipelinesBytes); exists(save) && (err != nil || old != "" && !savedGraph.MatchString(old)) {
				return fmt.Errorf("--save %s would replace a file that is not a graph", save)
			}
			l, err := openLibrary(cmd.Context(), llvm)
			if err != nil {
				return err
			}
			g, err := l.graphOf(sources...)
			if err != nil {
				return failed(err)
			}
			return failed(writeGraph(cmd, g, save, draw, format))
		},
	}
	cmd.Flags().StringVar(&save, "save", "", "the `file` to write the graph to, in place of standard output")
	cmd.Flags().StringVar(&draw, "draw", "", "a picture `file` to have Graphviz draw: .svg, .png or .pdf")
	registerLLVM(cmd, &llvm)
	return cmd
}

func writeGraph(cmd *cobra.Command, g *knowledge.Graph, save, draw, format string) (err error) {
	if save != "" {
		err = os.WriteFile(save, []byte(g.DOT()), 0o666)
	} else if draw == "" {
		_, err = fmt.Print(g.DOT())
		return err
	}
	if err == nil && draw != "" {
		// dot takes minutes over the dense graph of long, random sequences.
		const dense = 300
		args := []string{"dot", "-T" + format}
		if g.Edges() > dense {
			args = append(args, "-Kneato", "-Goverlap=scale", "-Goutputorder=edgesfirst", "-Nstyle=filled")
		}
		var picture []byte
		if picture, err = (proc.Tool{Args: args, Stdin: []byte(g.Drawing())}).Run(cmd.Context()); err == nil {
			err = os.WriteFile(draw, picture, 0o666)
		} else if proc.Exited(err) == nil {
			err = errors.Join(err, errors.New("Drawing needs Graphviz: sudo apt-get install graphviz"))
		}
	}
	if err == nil {
		_, err = fmt.Printf("Wrote %s: %s and %s; walks start at %s.\n", strings.Join(slices.DeleteFunc([]string{save, draw}, func(name string) bool { return name == "" }), " and "),
			report.Count(len(g.Passes()), "pass", "passes"), report.Count(g.Edges(), "edge", "edges"), g.MostFrequent())
	}
	return err
}
