// Manual writes passtune's man pages and shell completions into a folder that is laid out like /usr/share.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/passtune/passtune/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	folder := func(name string) string {
		path := filepath.Join(os.Args[1], name)
		if err := os.MkdirAll(path, 0o755); err != nil {
			log.Fatal(err)
		}
		return path
	}
	root := cli.Root()
	root.DisableAutoGenTag = true
	if err := errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Source: "passtune", Manual: "User Commands"}, folder("man/man1")),
		root.GenBashCompletionFileV2(filepath.Join(folder("bash-completion/completions"), "passtune"), true),
		root.GenZshCompletionFile(filepath.Join(folder("zsh/vendor-completions"), "_passtune")),
		root.GenFishCompletionFile(filepath.Join(folder("fish/vendor_completions.d"), "passtune.fish"), true),
	); err != nil {
		log.Fatal(err)
	}
}
