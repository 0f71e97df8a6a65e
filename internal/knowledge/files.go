package knowledge

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// The names of the files that learn writes.
const (
	BaseFile   = "knowledge.json.gz"
	PolicyFile = "policy.json.gz"
)

//go:embed shipped
var shipped embed.FS

// Shipped returns a file that is part of passtune, such as that of "size-x86_64", or nil.
func Shipped(name string) []byte {
	data, _ := shipped.ReadFile("shipped/" + name + ".json.gz")
	return data
}

// Encode returns the file of a Base, a Policy or a checkpoint.
func Encode(value any) ([]byte, error) {
	var data bytes.Buffer
	packer := gzip.NewWriter(&data)
	err := errors.Join(json.NewEncoder(packer).Encode(value), packer.Close())
	return data.Bytes(), err
}

// maxText is a table of a thousand recipes against a hundred thousand functions.
const maxText = 512 << 20

// Decode reads such a file into a value, and checks that.
func Decode(data []byte, value interface{ Check() error }) error {
	var text []byte
	packed, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(packed, maxText))
	}
	var head struct{ Format int }
	if err == nil {
		err = json.Unmarshal(text, &head)
	}
	switch {
	case err != nil || head.Format < 1:
		return errors.New("it is damaged, or was not written by passtune learn")
	case head.Format > Format:
		return fmt.Errorf("it has format %d and this passtune reads up to %d; use a newer passtune", head.Format, Format)
	}
	if err := json.Unmarshal(text, value); err != nil {
		return err
	}
	return value.Check()
}
