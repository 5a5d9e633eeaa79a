// Package tenancy knows Cozystack's tree of tenants by the names of their
// namespaces, and shares out what is scarce so that no tenant can take it all.
package tenancy

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// Root is the tenant that all others are below, though none begins with its name.
	Root   = "tenant-root"
	prefix = "tenant-"
)

// IsTenant reports whether a namespace is a tenant's, the root included.
func IsTenant(namespace string) bool { return strings.HasPrefix(namespace, prefix) }

// IsPlatform reports whether a namespace is the operator's own: any but those of the root's descendants.
func IsPlatform(namespace string) bool { return namespace == Root || !IsTenant(namespace) }

// Branch is the root's child that a namespace is, or is below. It is empty for the platform.
// A tenant can make any number of namespaces, so budgets go by this.
func Branch(namespace string) string {
	if IsPlatform(namespace) {
		return ""
	}
	name, _, _ := strings.Cut(namespace[len(prefix):], "-")
	return namespace[:len(prefix)+len(name)]
}

// Parent is the tenant above another. The root is its own.
func Parent(tenant string) string {
	if dash := strings.LastIndexByte(tenant, '-'); dash >= len(prefix) {
		return tenant[:dash]
	}
	return Root
}

// ReleaseName is the name of a tenant's HelmRelease, which is in its parent's namespace.
func ReleaseName(tenant string) string { return prefix + tenant[strings.LastIndexByte(tenant, '-')+1:] }

// InTurns orders items so that any first part of them is a fair share: the platform's come
// first, and then each branch takes turns, as each namespace does inside it. Otherwise their order stays.
func InTurns[T any](items []T, namespaceOf func(T) string) []T {
	byNamespace := takeTurns(items, namespaceOf)
	byBranch := takeTurns(byNamespace, func(item T) string { return Branch(namespaceOf(item)) })
	var platform, tenants []T
	for _, item := range byBranch {
		if IsPlatform(namespaceOf(item)) {
			platform = append(platform, item)
		} else {
			tenants = append(tenants, item)
		}
	}
	return append(platform, tenants...)
}

// takeTurns puts the first item of each group before the second of any.
func takeTurns[T any](items []T, groupOf func(T) string) []T {
	type place struct{ turn, index int }
	places := make([]place, len(items))
	seen := map[string]int{}
	for i, item := range items {
		group := groupOf(item)
		places[i] = place{seen[group], i}
		seen[group]++
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(a.turn-b.turn, a.index-b.index) })
	ordered := make([]T, len(items))
	for i, p := range places {
		ordered[i] = items[p.index]
	}
	return ordered
}

// Within reports whether a namespace is a tenant's own, or one below it.
func Within(namespace, tenant string) bool {
	below := IsTenant(tenant) && (tenant == Root || strings.HasPrefix(namespace, tenant+"-"))
	return IsTenant(namespace) && (namespace == tenant || below)
}
