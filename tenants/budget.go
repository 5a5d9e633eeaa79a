package tenants

import "cozystack-exporter/internal/kube"

// Values are kept, since a change above a tenant must be hashed together with the tenant's own.

func tenantBudget() kube.Budget[tenant] {
	return kube.Budget[tenant]{
		Weigh: func(_ kube.Key, t tenant) (string, []kube.Text) { return t.namespace(), t.inline.texts() },
		Refuse: func(t tenant) tenant {
			t.inline = document{problem: reasonOverBudget}
			return t
		},
	}
}

func valuesBudget() kube.Budget[valuesObject] {
	return kube.Budget[valuesObject]{
		Weigh: func(key kube.Key, c valuesObject) (namespace string, texts []kube.Text) {
			for _, e := range c.entries {
				texts = append(append(texts, e.scalar), e.texts()...)
			}
			return key.Namespace, texts
		},
		Refuse: func(c valuesObject) valuesObject { return c.refused(reasonOverBudget) },
	}
}
