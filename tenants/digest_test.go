package tenants

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestTheDigestIsFluxs(t *testing.T) {
	for _, row := range []struct{ text, want string }{
		{`{}`, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
		{`{"replicas":3,"image":{"tag":"latest","repository":"nginx"},"ports":[{"protocol":"TCP","port":8080},` +
			`{"port":9090,"protocol":"UDP"}]}`, "fcdc2b0de1581a3633ada4afee3f918f6eaa5b5ab38c3fef03d5b48d3f85d9f6"},

		{`{"host":"example.org"}`, "4c9452c196392316d4d54d20bdc1205610b7a6b00ed05b9f65b4227aa1ecf17f"},
		{`{"a":1000000,"b":1.5,"c":null,"d":{},"e":[],"f":"true","g":"","h":1.0}`,
			"1578f3605a103b04a05df874a59661216c859223199a47e04725009412198160"},
		{`{"a10":1,"a2":2,"B":3,"_c":4}`, "5c9c8799f903d236b0175c6a0e71b2b2265243cb6d7f924c95216cd5cbb8bf06"},
		{`{"s":"word` + strings.Repeat(" word", 19) + `"}`,
			"1feea9fd55f0126cb146c74333ab6b31e2ec9946d3ca40cb3377b4701654db73"},
		{`{"m":[[{"b":1,"a":2}]]}`, "8dc2de09dd3f32ed4a5d0a0045d2a56605730198ff6dd2f7224dbe47d7c132f0"},
	} {
		if got := fluxDigest(documentFromJSON([]byte(row.text)).decode()); got != "sha256:"+row.want {
			t.Errorf("%s: %s", row.text, got)
		}
	}
}

func TestComposedDigestsAreFluxs(t *testing.T) {
	w := newWorld(t)
	w.secret(rootNamespace,
		"_cluster: {root-host: example.org, oidc-enabled: 'false'}\n_namespace: {etcd: tenant-root, host: example.org}")
	w.hashMap(rootNamespace, tenantHashMap, strings.Repeat("ab", 32))
	for _, row := range []struct{ spec, want string }{
		{fromSecret + `, values: {etcd: true, host: ""}`,
			"e3468657f33767cd0f635975e3ea094ccc2bfa3bb7a61e82b8944f63afb1da9e"},
		{fromHash + `, values: {host: example.org}`,
			"c00685de361de20fd5bd999548029c176d658bb14a5f48e7dda5ec3923c606b0"},
	} {
		if got := fluxDigest(w.compose(w.tenant(rootNamespace, "tenant-a", row.spec, "")).values); got != "sha256:"+
			row.want {
			t.Errorf("%s: %s", row.spec, got)
		}
	}
}

func TestTheHashesAreTheCharts(t *testing.T) {
	parent := strings.Repeat("ab", 32)
	for want, composed := range map[string]values{
		"a7b9fc41fb622be09b40cf777500aeb085c4f6105fe617ee0eb2d58b9cead6b7": {},
		"4a23bdda5aa711291b3d87e0a7de86825b8ac792af21701e0c2af4596bf46061": {hashKey: parent, "host": "example.org"},
		"f73b42120a5c17e138b9de78239b262da6ebb90b77a6a0724a6ba6e7beb5a079": {hashKey: parent, "etcd": true},
	} {
		if got := chartHash(withDefaults(composed)); got != want {
			t.Errorf("%v: %s", composed, got)
		}
	}
	w := newWorld(t)
	w.platform["cozystack"] = map[string]string{"bundle-name": "paas-full", "root-host": "example.org"}
	w.hashMap(rootNamespace, systemHashMap, "17d21c4fe2714b4e8c5b9f39b273f81b08faaa805c68e5ef26e2cf36f5a9b0af")
	if got := w.judgeSystemHash(); got.state != stateInSync {
		t.Errorf("%+v", got)
	}
}

func TestATargetPathIsTypedAsHelmDoes(t *testing.T) {
	for text, want := range map[string]string{
		"123":                   "int64 123",
		"0":                     "int64 0",
		"0123":                  "string 0123",
		"True":                  "bool true",
		"null":                  "<nil> <nil>",
		`"123"`:                 "string 123",
		"":                      "string ",
		strings.Repeat("1", 64): "string " + strings.Repeat("1", 64),
	} {
		if value, ok := typedScalar(text, false); !ok || fmt.Sprintf("%T %[1]v", value) != want {
			t.Errorf("%q: %T %[2]v", text, value)
		}
	}
}

func randomValues(random *rand.Rand, depth int) values {
	v := values{}
	for range 1 + random.IntN(4) {
		leaves := []any{"yes", "1", "", "a: b", "two\nlines", 1.0, 0.5, float64(1 << 60), true, []any{"x", 2.0}}
		key := string(rune('a' + random.IntN(6)))
		v[key] = leaves[random.IntN(len(leaves))]
		if depth > 0 && random.IntN(3) == 0 {
			v[key] = randomValues(random, depth-1)
		}
	}
	return v
}

// The digest survives a trip through a Secret, and differs exactly when some key does.
func TestDigestAndDifferingKeysAgree(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		a := randomValues(random, 2)
		b := randomValues(random, random.IntN(3))
		text, _ := yaml.Marshal(a)
		if fluxDigest(documentFromYAML(string(text)).decode()) != fluxDigest(a) {
			t.Fatalf("seed %d: the digest changed in\n%s", seed, text)
		}
		if (fluxDigest(a) == fluxDigest(b)) != (len(differingKeys("", a, b, namedLevels)) == 0) {
			t.Fatalf("seed %d: %v and %v", seed, a, b)
		}
	}
}
