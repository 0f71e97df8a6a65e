package project

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/memo"
)

// member is a file in a static library.
type member struct {
	name, hash string
	path       string // where a thin library's member lies
}

// members returns those of a static library in GNU's format, or none of any other file.
func members(path string) (all []member) {
	const magic, header = 8, 60
	data, _ := os.ReadFile(path)
	thin := bytes.HasPrefix(data, []byte("!<thin>\n"))
	if !thin && !bytes.HasPrefix(data, []byte("!<arch>\n")) {
		return nil
	}
	longNames := ""
	for data = data[magic:]; len(data) >= header; {
		name := strings.TrimSpace(string(data[:16]))
		size, _ := strconv.Atoi(strings.TrimSpace(string(data[48:58])))
		isTable := name == "/" || name == "//" || name == "/SYM64/"
		if data = data[header:]; thin && !isTable {
			size = 0
		}
		content := data[:max(0, min(size, len(data)))]
		data = data[min(len(content)+size&1, len(data)):]
		if name == "//" {
			longNames = string(content)
		}
		if at, err := strconv.Atoi(name[min(1, len(name)):]); err == nil && name[0] == '/' && at >= 0 && at < len(longNames) {
			name, _, _ = strings.Cut(longNames[at:], "\n")
		}
		switch name = strings.TrimSuffix(name, "/"); {
		case isTable:
		case thin:
			file := cmdline.Abs(filepath.Dir(path), name)
			all = append(all, member{filepath.Base(name), hashOf(file), file})
		default:
			all = append(all, member{name: name, hash: memo.Sum(content).String()})
		}
	}
	return all
}
