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
	byKind := map[string]objectSchema{}
	for _, schema := range doc.Components.Schemas {
		for _, gvk := range schema.Kinds {
			if gvk.Group == appsGroup {
				byKind[gvk.Kind] = schema.objectSchema
			}
		}
	}
	for _, kind := range kinds {
		if schema, found := byKind[kind]; !found {
			defects = append(defects, kind+" has no schema")
		} else if defect := doc.specDefect(schema.Properties["spec"]); defect != "" {
			defects = append(defects, "the spec of "+kind+" "+defect)
		}
	}
	return defects
}

func (doc *openAPI) specDefect(spec objectSchema) string {
	if len(spec.AllOf) == 1 {
		spec = spec.AllOf[0]
	}
	opaque := strings.HasSuffix(spec.Ref, ".JSON")
	if spec.Ref != "" {
		spec = doc.Components.Schemas[path.Base(spec.Ref)].objectSchema
	}
	switch {
	case opaque || (spec.Properties == nil && spec.Additional == nil && !spec.PreserveUnknown):
		return "is opaque"
	case spec.hasBooleanAdditional():
		return "has a boolean additionalProperties, which crashes kube-controller-manager"
	default:
		return ""
	}
}

// hasBooleanAdditional finds true or false, at any depth, where a schema belongs.
func (s objectSchema) hasBooleanAdditional() bool {
	nested := slices.Collect(maps.Values(s.Properties))
	if s.Items != nil {
		nested = append(nested, *s.Items)
	}
	additional, isSchema := kube.Decode[objectSchema](s.Additional)
	if len(s.Additional) > 0 {
		nested = append(nested, additional)
	}
	return !isSchema || slices.ContainsFunc(nested, objectSchema.hasBooleanAdditional)
}
