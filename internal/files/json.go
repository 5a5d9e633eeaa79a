package files

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// jsonStream decodes a document piece by piece, as a list can be far larger than any object.
type jsonStream struct {
	*json.Decoder
	text *strings.Reader
}

// Read ends a value that is too large, before the decoder has buffered it.
func (s *jsonStream) Read(into []byte) (int, error) {
	if s.text.Size()-int64(s.text.Len())-s.InputOffset() > maxDocument {
		return 0, errLargeDocument
	}
	return s.text.Read(into)
}

var errLargeDocument = pastLimit("it is larger than the limit of %d MiB for one object", maxDocument>>20)

func (r *reading) readJSON(content, margin string) (length int, err error) {
	content = content[len(margin):]
	s := &jsonStream{text: strings.NewReader(content)}
	s.Decoder = json.NewDecoder(s)
	items := &list{reading: r}
	switch {
	case linstorJSONPattern.MatchString(content[:min(len(content), startSize)]):
		if err = s.eachItem(func([]byte) error { return nil }); err == nil {
			err = r.keepText(&r.linstorTexts, content[:s.InputOffset()])
		}
	case content[0] == '[':
		if err = s.eachItem(items.add); err == nil {
			err = items.end(nil)
		}
	default:
		err = s.readObject(content, items)
	}
	return len(margin) + int(s.InputOffset()), plainly(err)
}

// plainly leaves out the decoder's words, which could quote a value.
func plainly(err error) error {
	_, invalid := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return errors.New("it is cut off")
	case invalid:
		return errors.New("it is not valid JSON, or is cut off")
	default:
		return err
	}
}

// eachItem reads an array, and those in it, as one.
func (s *jsonStream) eachItem(use func(item []byte) error) error {
	for depth := 0; ; {
		if depth > 0 && s.More() && !s.atArray() {
			var item json.RawMessage
			if err := s.Decode(&item); err != nil {
				return err
			}
			if err := use(item); err != nil {
				return err
			}
			continue
		}
		bracket, err := s.Token()
		depth += map[json.Token]int{json.Delim('['): 1, json.Delim(']'): -1}[bracket]
		switch {
		case err != nil || depth == 0:
			return err
		case depth > maxNesting:
			return errDeepLists
		}
	}
}

// atArray reports whether the next value is one.
func (s *jsonStream) atArray() bool {
	var ahead [startSize]byte
	n, _ := s.text.ReadAt(ahead[:], s.InputOffset()) // or it is shorter
	return strings.HasPrefix(strings.TrimLeft(string(ahead[:n]), ",: \t\n"), "[")
}

// readObject hands over the items of a list as they come, and anything else whole.
func (s *jsonStream) readObject(content string, items *list) error {
	head := map[string]json.RawMessage{}
	isList := false
	_, err := s.Token()
	for err == nil && s.More() {
		var key json.Token
		var value json.RawMessage
		if key, err = s.Token(); key == "items" && s.atArray() {
			isList = true
			err = s.eachItem(items.add)
		} else if err == nil {
			err = s.Decode(&value)
		}
		if key == "kind" || key == "apiVersion" || key == "metadata" {
			head[key.(string)] = value
		}
	}
	if err == nil {
		_, err = s.Token()
	}
	switch {
	case err != nil:
		return err
	case isList:
		encoded, _ := json.Marshal(head) // of what was just decoded
		return items.end(encoded)
	case s.InputOffset() > maxDocument:
		return errLargeDocument
	default:
		return items.addDocument([]byte(content[:s.InputOffset()]), 0)
	}
}
