package kube

import (
	"path"
	"strings"
)

// Nodes is the resource of that name.
func Nodes() Resource { return Resource{Plural: "nodes"} }

// Readiness is the status of an object's Ready condition: "True", "False",
// "Unknown", or empty if it has none yet.
func Readiness(o *Object) string {
	status, _ := Decode[struct {
		Conditions []struct {
			Type   string `json:"type"`
			Status string `json:"status"`
		} `json:"conditions"`
	}](o.Status)
	for _, c := range status.Conditions {
		if c.Type == "Ready" {
			return c.Status
		}
	}
	return ""
}

// ImageOf takes a reference apart, into the last element of its name and its tag.
// Registries get mirrored, so the rest of the name says nothing.
func ImageOf(reference string) (name, tag string) {
	undigested, _, _ := strings.Cut(reference, "@")
	name, tag, _ = strings.Cut(path.Base(undigested), ":")
	return name, tag
}

// Addresses lists those of a Node.
func Addresses(o *Object) (addresses []string) {
	status, _ := Decode[struct {
		Addresses []struct {
			Address string `json:"address"`
		} `json:"addresses"`
	}](o.Status)
	for _, a := range status.Addresses {
		addresses = append(addresses, a.Address)
	}
	return addresses
}
