package lab

import (
	"fmt"
	"strings"
)

// HostileName is a nodeGroup key that is markup, shell syntax and a terminal escape at once.
const HostileName = "<img src=x onerror=\"document.title='pwned'\">'; touch pwned; $(id)\n\x1b[2J"

// HostileObjects are what a tenant could store to exhaust or confuse the exporter.
func HostileObjects() []Object {
	large := Object{"blob": strings.Repeat("x", 1<<20)}
	deep := Object{}
	for range 500 {
		deep = Object{"a": deep}
	}
	crowd := Object{}
	for i := range 5000 {
		crowd[fmt.Sprint("p", i)] = Object{}
	}
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	withValues := func(name, kind string, values any) Object {
		return Release("tenant-root", name, kind, Object{"values": values})
	}
	objects := []Object{
		withValues("tenant-large", "Tenant", large), withValues("tenant-deep", "Tenant", deep),
		withValues("tenant-typed", "Tenant", []any{1}),
		withValues("kubernetes-large", "Kubernetes", large), withValues("kubernetes-typed", "Kubernetes", "text"),
		withValues("kubernetes-crowded", "Kubernetes", Object{"nodeGroups": crowd}),
		withValues("kubernetes-named", "Kubernetes",
			Object{"nodeGroups": Object{HostileName: Object{}, strings.Repeat("k", 900): Object{}}}),
	}
	for namespace, text := range map[string]string{
		"tenant-bomb":   bomb,
		"tenant-wide":   "a: &a " + strings.Repeat("x", 100<<10) + "\nb: [" + strings.Repeat("*a, ", 20000) + "]",
		"tenant-nested": "a: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
	} {
		objects = append(objects,
			New("Secret", namespace, "cozystack-values", Object{"stringData": Object{"values.yaml": text}}),
			Tenant(namespace, "tenant-child", nil, Object{}))
	}
	return objects
}
