package tenants

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"cozystack-exporter/internal/kube"
)

// reference is an entry of a HelmRelease's valuesFrom.
type reference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Optional   bool   `json:"optional"`
	Literal    bool   `json:"literal"`
}

func (r reference) key() string { return cmp.Or(r.ValuesKey, valuesKey) }

// composition is the values that Flux would give a release now, or why there are none.
type composition struct {
	values values
	// problem is the reason why the result cannot be trusted.
	problem string
	// culprit is the object that has the problem.
	culprit kube.Key
	// missing is the first required source that does not exist.
	missing *reference
}

// compose follows Flux: each reference in order, then the inline values.
func (s *snapshot) compose(t tenant) composition {
	if problem := cmp.Or(t.problem, t.inline.problem); problem != "" {
		return composition{problem: problem, culprit: t.key}
	}
	inline := t.inline.decode()
	c := composition{values: values{}}
	for _, ref := range t.valuesFrom {
		source := s.source(t.key.Namespace, ref)
		switch e, found := source.entries[ref.key()]; {
		case source.problem != "":
			c.problem = source.problem
		case found:
			c.problem = apply(c.values, ref, e, inline)
		case !ref.Optional && c.missing == nil:
			c.missing = &ref
		}
		if c.problem != "" {
			return composition{problem: c.problem, culprit: kube.Key{Namespace: t.key.Namespace, Name: ref.Name}}
		}
	}
	merge(c.values, inline)
	return c
}

func apply(into values, ref reference, e entry, inline values) (problem string) {
	if ref.TargetPath == "" {
		merge(into, e.decode())
		return e.problem
	}
	path := strings.Split(ref.TargetPath, ".")
	if occupies(inline, path) {
		// Which side wins differs between Flux versions.
		return reasonTargetPathClash
	}
	if e.scalar == (kube.Text{}) || !plainPathPattern.MatchString(ref.TargetPath) {
		return reasonUnsupportedTargetPath
	}
	value, ok := typedScalar(e.scalar.Value(), ref.Literal)
	if !ok {
		return reasonUnsupportedTargetPath
	}
	if !set(into, path, value) {
		return reasonTargetPathClash
	}
	return ""
}

// merge lays over on top of base: maps merge, and all else, null too, replaces.
func merge(base, over values) {
	for key, value := range over {
		overMap, isMap := value.(values)
		if baseMap, ok := base[key].(values); ok && isMap {
			merge(baseMap, overMap)
		} else {
			base[key] = value
		}
	}
}

// occupies reports whether v holds a value at the path, or a non-map on the way to it.
func occupies(v values, path []string) bool {
	value, present := v[path[0]]
	if nested, ok := value.(values); ok && len(path) > 1 {
		return occupies(nested, path[1:])
	}
	return present
}

func set(v values, path []string, value any) bool {
	if len(path) == 1 {
		v[path[0]] = value
		return true
	}
	if _, present := v[path[0]]; !present {
		v[path[0]] = values{}
	}
	nested, ok := v[path[0]].(values)
	return ok && set(nested, path[1:], value)
}

// plainPathPattern is the part of Helm's --set syntax that needs no escapes or list indexes.
var plainPathPattern = regexp.MustCompile(`^[\w/-]+(\.[\w/-]+){0,29}$`)

// typedScalar reads text as Helm's --set does, or --set-string if it is quoted.
// It declines the syntax of lists and escapes.
func typedScalar(text string, literal bool) (value any, ok bool) {
	if literal {
		return text, true
	}
	unquoted := strings.Trim(text, `'"`)
	if strings.ContainsAny(text, `,\`) || strings.HasPrefix(unquoted, "{") {
		return nil, false
	}
	for _, quote := range []string{`'`, `"`} {
		if strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return unquoted, true
		}
	}
	if word, isWord := (values{"true": true, "false": false, "null": nil, "0": int64(0)})[strings.ToLower(
		text)]; isWord {
		return word, true
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && text[0] != '0' {
		return number, true
	}
	return text, true
}
