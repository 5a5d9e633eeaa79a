package platform

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"cozystack-exporter/internal/kube"
)

// openAPI is the part of an OpenAPI v3 document that decides how kubectl apply patches.
type openAPI struct {
	Paths map[string]struct {
		Patch struct {
			RequestBody struct {
				Content map[string]struct{} `json:"content"`
			} `json:"requestBody"`
		} `json:"patch"`
	} `json:"paths"`
	Components struct {
		Schemas map[string]kindSchema `json:"schemas"`
	} `json:"components"`
}

type kindSchema struct {
	Kinds []struct {
		Group string `json:"group"`
		Kind  string `json:"kind"`
	} `json:"x-kubernetes-group-version-kind"`
	objectSchema
}

type objectSchema struct {
	Ref             string                  `json:"$ref"`
	AllOf           []objectSchema          `json:"allOf"`
	AnyOf           []objectSchema          `json:"anyOf"`
	OneOf           []objectSchema          `json:"oneOf"`
	Properties      map[string]objectSchema `json:"properties"`
	Items           *objectSchema           `json:"items"`
	Additional      json.RawMessage         `json:"additionalProperties"`
	PreserveUnknown bool                    `json:"x-kubernetes-preserve-unknown-fields"`
}

// defects lists what is wrong with the document, for the kinds that the API serves.
func (doc *openAPI) defects(kinds []string) []string {
	var defects []string
	for _, operations := range doc.Paths {
		// kubectl then computes a merge for lists whose keys the schema does not give.
		if _, offered := operations.Patch.RequestBody.Content["application/strategic-merge-patch+json"]; offered {
			defects = append(defects, "it offers strategic merge patch")
			break
		}
	}
	for _, kind := range kinds {
		if specs, found := doc.specOf(kind); !found {
			defects = append(defects, kind+" has no schema")
		} else if isOpaque(specs) {
			defects = append(defects, "the spec of "+kind+" is opaque")
		}
	}
	return defects
}

// specOf returns all the schemas that the spec of a kind must meet.
func (doc *openAPI) specOf(kind string) (specs []objectSchema, found bool) {
	for _, schema := range doc.Components.Schemas {
		for _, gvk := range schema.Kinds {
			if gvk.Group != appsGroup || gvk.Kind != kind {
				continue
			}
			for _, part := range doc.parts(schema.objectSchema, map[string]bool{}) {
				specs = append(specs, doc.parts(part.Properties["spec"], map[string]bool{})...)
			}
			return specs, true
		}
	}
	return nil, false
}

// parts returns a schema with all that it takes in by allOf and $ref, each once.
func (doc *openAPI) parts(s objectSchema, seen map[string]bool) []objectSchema {
	parts := []objectSchema{s}
	for _, part := range s.AllOf {
		parts = append(parts, doc.parts(part, seen)...)
	}
	if s.Ref != "" && !seen[s.Ref] {
		seen[s.Ref] = true
		parts = append(parts, doc.parts(doc.Components.Schemas[path.Base(s.Ref)].objectSchema, seen)...)
	}
	return parts
}

func isOpaque(parts []objectSchema) bool {
	return slices.ContainsFunc(parts, func(s objectSchema) bool { return strings.HasSuffix(s.Ref, ".JSON") }) ||
		!slices.ContainsFunc(parts, func(s objectSchema) bool {
			return s.Properties != nil || s.Additional != nil || s.PreserveUnknown
		})
}

// withBooleanAdditional picks the kinds whose spec has true or false, at any depth, where a schema belongs.
func (doc *openAPI) withBooleanAdditional(kinds []string) []string {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool {
		specs, _ := doc.specOf(kind)
		return !doc.hasBooleanAdditional(objectSchema{AllOf: specs}, map[string]bool{})
	})
}

func (doc *openAPI) hasBooleanAdditional(schema objectSchema, seen map[string]bool) bool {
	return slices.ContainsFunc(doc.parts(schema, seen), func(s objectSchema) bool {
		nested := slices.Concat(slices.Collect(maps.Values(s.Properties)), s.AnyOf, s.OneOf)
		if s.Items != nil {
			nested = append(nested, *s.Items)
		}
		additional, isSchema := kube.Decode[objectSchema](s.Additional)
		if len(s.Additional) > 0 {
			nested = append(nested, additional)
		}
		return !isSchema || slices.ContainsFunc(nested, func(inner objectSchema) bool {
			return doc.hasBooleanAdditional(inner, seen)
		})
	})
}
