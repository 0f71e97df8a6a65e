package report

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/store"
	"github.com/passtune/passtune/internal/study"
)

// exported is an evaluation as JSON lines have it.
type exported struct {
	Study     string        `json:"study"`
	Number    int           `json:"number"`
	Seconds   float64       `json:"seconds"`
	Status    string        `json:"status"`
	Complete  bool          `json:"complete"`
	Object    string        `json:"object"`
	Metrics   metric.Values `json:"metrics"`
	Functions metric.Values `json:"functions,omitempty"`
	Detail    string        `json:"detail,omitempty"`
	Recipe    string        `json:"recipe"`
}

// Export writes every evaluation of every study in a folder's record, as CSV or as JSON lines.
func Export(to io.Writer, folder string, asCSV bool) error {
	record, err := study.OpenRecord(folder)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(to)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	write := func(e exported) error { return encoder.Encode(e) }
	if asCSV {
		write, err = csvWriter(buffered, record)
	}
	var keys []string
	if err == nil {
		keys, err = record.Keys()
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		err = exportStudy(record, keys[i], write)
	}
	return errors.Join(err, buffered.Flush(), record.Close())
}

func csvWriter(to *bufio.Writer, record *store.Store) (func(exported) error, error) {
	names, err := record.Metrics()
	rows := csv.NewWriter(to) // it writes straight into a buffer
	if err == nil {
		err = rows.Write(slices.Concat([]string{"study", "number", "seconds", "status", "complete", "object"}, names, []string{"detail", "recipe"}))
	}
	return func(e exported) error {
		row := []string{e.Study, strconv.Itoa(e.Number), strconv.FormatFloat(e.Seconds, 'f', 3, 64), e.Status, strconv.FormatBool(e.Complete), e.Object}
		for _, name := range names {
			row = append(row, "")
			if value, measured := e.Metrics[name]; measured {
				row[len(row)-1] = strconv.FormatFloat(value, 'f', -1, 64)
			}
		}
		return rows.Write(append(row, output.Inert(e.Detail), e.Recipe))
	}, err
}

func exportStudy(record *store.Store, key string, write func(exported) error) error {
	const batch = 1024
	s, err := record.Existing(key)
	for from, more := 0, true; more && err == nil; from += batch {
		var some []store.Evaluation
		some, err = s.Evaluations(from, batch)
		more = len(some) == batch
		for i := 0; i < len(some) && err == nil; i++ {
			e := some[i]
			line := exported{key, e.Number, e.Seconds, e.Status(), e.Complete, e.Object, metric.Values{}, e.Functions, "", string(e.Recipe)}
			if e.Values != nil {
				line.Metrics = e.Values
			}
			if e.Failure != nil {
				line.Detail = e.Failure.Detail
			}
			err = write(line)
		}
	}
	return err
}
