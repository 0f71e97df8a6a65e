package campaign

import (
	"crypto/rand"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/output"
)

// The files of the output folder.
const (
	RecordFile = "faults.csv"
	ResultFile = "faults.json"
)

// Writes reports whether a file in an output folder is a campaign's.
func Writes(name string) bool { return name == ResultFile || strings.HasPrefix(name, RecordFile) }

const header = "id,outcome,status,workload,position,function,file,line,instruction,type,bits\n"

// record is faults.csv as it grows. It replaces an earlier one only when it is kept.
type record struct {
	folder string
	made   bool // the folder, by this command
	file   *os.File
	rows   *csv.Writer
}

func newRecord(folder string) (*record, error) {
	if old, err := os.Open(filepath.Join(folder, RecordFile)); err == nil {
		start, _ := io.ReadAll(io.LimitReader(old, int64(len(header))))
		if _ = old.Close(); string(start) != header {
			return nil, fmt.Errorf("%s is not passtune's, and would be replaced; choose another folder with --out", old.Name())
		}
	}
	_, err := os.Stat(folder)
	r := &record{folder: folder, made: errors.Is(err, fs.ErrNotExist)}
	if err = os.MkdirAll(folder, 0o777); err == nil {
		r.file, err = os.Create(filepath.Join(folder, RecordFile+"."+rand.Text()[:8]+".new"))
	}
	if err == nil {
		r.rows = csv.NewWriter(r.file)
		_, err = r.file.WriteString(header)
	}
	if err != nil {
		return nil, fmt.Errorf("the output folder: %w; choose another with --out", err)
	}
	return r, nil
}

func (r *record) add(f fault.Record) error {
	return r.rows.Write([]string{
		fmt.Sprint(f.ID), string(f.Outcome), fmt.Sprint(f.Status), fmt.Sprint(f.Workload), fmt.Sprint(f.Position),
		output.Inert(eval.Readable(f.Function)), output.Inert(f.File), fmt.Sprint(f.Line), f.Opcode, f.Type, strings.Trim(fmt.Sprint(f.Bits), "[]"),
	})
}

func (r *record) keep(result *Result) error {
	summary, err := output.JSON(result)
	r.rows.Flush()
	pending := r.file.Name() + ".json"
	defer os.Remove(pending)
	err = errors.Join(err, r.rows.Error(), r.file.Close(), os.WriteFile(pending, summary, 0o666))
	if err == nil {
		err = errors.Join(os.Rename(r.file.Name(), filepath.Join(r.folder, RecordFile)), os.Rename(pending, filepath.Join(r.folder, ResultFile)))
	}
	if err != nil {
		return fmt.Errorf("cannot write the result: %w", err)
	}
	return nil
}

// discard removes what has not been kept.
func (r *record) discard() {
	_ = r.file.Close()
	if os.Remove(r.file.Name()) == nil && r.made {
		_ = os.Remove(r.folder)
	}
}
