package check

import (
	"fmt"
	"strings"
)

const plainBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,@+"

// Quote makes a word reach a command unchanged. One too long to be a name or a
// script of ours is cut, and then names nothing.
func Quote(word string) string {
	if len(word) > maxSentence {
		word = Label(word)
	}
	switch {
	// zsh takes a word that begins with = for the path of a program.
	case word != "" && word[0] != '=' && strings.Trim(word, plainBytes) == "":
		return word
	case Printable(word) == word:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var out strings.Builder
	for _, b := range []byte(word) {
		if strings.IndexByte(plainBytes, b) >= 0 {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, `\%03o`, b)
		}
	}
	return "$'" + out.String() + "'"
}

// QuoteAll quotes each word, and puts spaces between.
func QuoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
