package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Resource names a set of objects. Its version comes from discovery.
type Resource struct {
	Group, Plural string
	// Namespace limits the set to one namespace.
	Namespace string
	// Name limits it to objects of one name, by a field selector, which lets
	// RBAC grant it by resourceNames.
	Name string
	// Labels limits it by a label selector.
	Labels string
	// Fields asks a server for less, by a field selector. Files ignore it, so the trim function must test the same.
	Fields string
	// slim is true if its readers can do with what PodOf gives.
	slim bool
}

// String describes the set as RBAC would grant it.
func (r Resource) String() string {
	text := r.Plural
	if r.Group != "" {
		text += "." + r.Group
	}
	if r.Name != "" {
		text += " named " + r.Name
	}
	if r.Namespace != "" {
		return text + " in namespace " + r.Namespace
	}
	return text + " in all namespaces"
}

func (r Resource) path(version string) string {
	root := path.Join("/apis", r.Group, version)
	if r.Group == "" {
		root = path.Join("/api", version)
	}
	if r.Namespace != "" {
		root = path.Join(root, "namespaces", r.Namespace)
	}
	return path.Join(root, r.Plural)
}

func (r Resource) query() url.Values {
	query := url.Values{"labelSelector": {r.Labels}, "fieldSelector": {r.Fields}}
	if r.Name != "" {
		query.Set("fieldSelector", "metadata.name="+r.Name)
	}
	return query
}

// Versions returns the served versions of an API group, preferred first, and
// none if it is not installed. It asks about that group alone, as discovery of
// the whole cluster stalls on any broken aggregated API.
func Versions(ctx context.Context, c Cluster, group string) ([]string, error) {
	var found metav1.APIGroup
	err := c.Get(ctx, "/apis/"+group, &found)
	if StatusCode(err) == http.StatusNotFound || errors.Is(err, ErrAbsent) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	versions := []string{found.PreferredVersion.Version}
	for _, served := range found.Versions {
		if served.Version != versions[0] {
			versions = append(versions, served.Version)
		}
	}
	return versions, nil
}

// Resources lists what one version of an API group serves.
func Resources(ctx context.Context, c Cluster, group, version string) ([]metav1.APIResource, error) {
	var list metav1.APIResourceList
	err := c.Get(ctx, path.Join("/apis", group, version), &list)
	return list.APIResources, err
}

// discover returns the version to read a resource at, or ErrAbsent.
func (c *Client) discover(ctx context.Context, r Resource) (string, error) {
	if r.Group == "" {
		return "v1", nil
	}
	versions, err := Versions(ctx, c, r.Group)
	if err != nil {
		return "", err
	}
	for _, version := range versions {
		served, err := Resources(ctx, c, r.Group, version)
		if err != nil && StatusCode(err) != http.StatusNotFound {
			return "", err
		}
		if slices.ContainsFunc(served, func(s metav1.APIResource) bool { return s.Name == r.Plural }) {
			return version, nil
		}
	}
	return "", fmt.Errorf("%s.%s is %w", r.Plural, r.Group, ErrAbsent)
}
