package toolchain

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"github.com/passtune/passtune/internal/memo"
)

var builds = memo.New[string](1<<20, nil)

// Build names this very build of the compiler. Two of one version may differ in their patches and defaults.
func (t *Toolchain) Build() (string, error) {
	return builds.Do(memo.Key{}.With(t.Compiler(), t.Version), func() (string, error) {
		files, hash := []string{t.Compiler()}, xxh3.New()
		if t.gcc == "" {
			files = append(files, t.Path("opt"))
		}
		if filepath.IsAbs(t.Library) {
			files = append(files, t.Library)
		}
		for _, path := range files {
			file, err := os.Open(path)
			if err == nil {
				_, err = io.Copy(hash, file)
				_ = file.Close()
			}
			if err != nil {
				return "", err
			}
		}
		return fmt.Sprintf("%s %s (build %08x)", cmp.Or(t.gcc, "LLVM"), t.Version, hash.Sum64()>>32), nil
	})
}
