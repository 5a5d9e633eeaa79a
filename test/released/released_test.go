// Package released holds today's product to the list of what has been released.
package released

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

var record = flag.Bool("record", false, "add all of today's surface to the list, at a release")

func TestAllThatWasReleasedIsStillThere(t *testing.T) {
	today := slices.Concat(goAPI(t), flags(t), metrics(t), alerts(t), chartValues("value ", lab.YAML("%s", lab.ReadFile(t, lab.Path("deploy", "cozystack-exporter", "values.yaml")))))
	released := strings.FieldsFunc(lab.ReadFile(t, "released.txt"), func(r rune) bool { return r == '\n' })
	if *record {
		released = slices.Compact(slices.Sorted(slices.Values(append(released, today...))))
		lab.WriteFile(t, ".", "released.txt", strings.Join(released, "\n")+"\n")
	}
	kinds := map[string]bool{}
	for _, line := range released {
		if kinds[strings.Fields(line)[0]] = true; !slices.Contains(today, line) {
			t.Errorf("released, but gone or changed: %s", line)
		}
	}
	if len(kinds) != 5 {
		t.Errorf("the list covers only %v", kinds)
	}
}

func matches(pattern, template, text string) (lines []string) {
	compiled := regexp.MustCompile(pattern)
	for _, match := range compiled.FindAllStringSubmatchIndex(text, -1) {
		lines = append(lines, strings.TrimSpace(string(compiled.ExpandString(nil, template, text, match))))
	}
	return lines
}

func flags(t *testing.T) []string {
	return matches(`(?m)^ +(?:-\w, )?(--[\w.-]+)`, "flag $1", lab.Output(t, lab.Command("go", "run", lab.Path(), "--help")))
}

// The two pages read here are held current by tests of their own.
func metrics(t *testing.T) []string {
	return matches("(?m)^\\| `(\\w+)` \\| (\\w+) \\| (.*?) \\|", "metric $1 $2 $3", lab.ReadFile(t, lab.Path("docs", "metrics.md")))
}

func alerts(t *testing.T) (lines []string) {
	for _, path := range lab.RulePaths(t) {
		lines = append(lines, matches(`- (?:alert|record): (\S+)`, "rule $1", lab.ReadFile(t, path))...)
	}
	return lines
}

func chartValues(prefix string, values lab.Object) (lines []string) {
	for key, value := range values {
		nested, _ := value.(lab.Object)
		lines = append(append(lines, prefix+key), chartValues(prefix+key+".", nested)...)
	}
	return lines
}

// goAPI spells each exported name of each public package, with its type.
func goAPI(t *testing.T) (lines []string) {
	list := lab.Command("go", "list", "-export", "-f", `{{if ne .Name "main"}}{{.ImportPath}} {{.Export}}{{end}}`, "./...")
	list.Dir = lab.Path()
	for line := range strings.Lines(lab.Output(t, list)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		if export == "" || strings.Contains(path, "/internal/") {
			continue
		}
		open := func(string) (io.ReadCloser, error) { return os.Open(export) }
		scope := lab.Must(importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path))(t).Scope()
		for _, name := range scope.Names() {
			if token.IsExported(name) {
				lines = append(lines, describe("go "+path+"."+name, scope.Lookup(name))...)
			}
		}
	}
	return lines
}

func describe(name string, object types.Object) []string {
	if _, isType := object.(*types.TypeName); !isType {
		return []string{name + " " + spell(object.Type())}
	}
	lines := []string{name + " type"}
	if types.Comparable(object.Type()) {
		lines = append(lines, name+" comparable")
	}
	if fields, ok := object.Type().Underlying().(*types.Struct); ok {
		for i := range fields.NumFields() {
			if f := fields.Field(i); f.Exported() {
				lines = append(lines, strings.TrimSpace(name+"."+f.Name()+" "+spell(f.Type())+" "+fields.Tag(i)))
			}
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, name+"."+method.Obj().Name()+" "+spell(method.Type()))
		}
	}
	return lines
}

// spell leaves out what a caller cannot tell: aliases, and the names of parameters.
func spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Slice:
		return "[]" + spell(t.Elem())
	case *types.Signature:
		return fmt.Sprintf("func%s%s %s", spell(t.Params()), map[bool]string{true: "..."}[t.Variadic()], spell(t.Results()))
	case *types.Tuple:
		var parts []string
		for v := range t.Variables() {
			parts = append(parts, spell(v.Type()))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	default:
		return t.String()
	}
}
