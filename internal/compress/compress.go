// Package compress keeps a response small for as long as a client takes to read it.
package compress

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// A compressor holds about 1 MiB, so few work at once, and none ever waits for a client.
var (
	turns       = make(chan struct{}, 4)
	compressors = sync.Pool{New: func() any {
		compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // which is a valid level
		return compressor
	}}
)

// Gzip returns what render writes, compressed.
func Gzip(render func(io.Writer) error) ([]byte, error) {
	turns <- struct{}{}
	defer func() { <-turns }()
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	var packed bytes.Buffer
	compressor.Reset(&packed)
	err := errors.Join(render(compressor), compressor.Close())
	return packed.Bytes(), err
}

// Accepted reports whether a client takes gzip.
func Accepted(r *http.Request) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(r.Header.Get("Accept-Encoding"), " ", ""), ","), "gzip")
}

// Send writes the result of Gzip, unpacked on the way if the client needs that.
func Send(w http.ResponseWriter, r *http.Request, packed []byte) error {
	w.Header().Add("Vary", "Accept-Encoding")
	if Accepted(r) {
		w.Header().Set("Content-Encoding", "gzip")
		_, err := w.Write(packed)
		return err
	}
	plain, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		_, err = io.Copy(w, plain)
	}
	return err
}
