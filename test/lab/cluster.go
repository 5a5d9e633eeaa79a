package lab

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// auditPolicy records what the exporter asks for, as the lab's own user or as a service account.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - {level: Metadata, users: [exporter]}
  - {level: Metadata, userGroups: [system:serviceaccounts]}
`

// Cluster is a real kube-apiserver on a real etcd.
type Cluster struct {
	Etcd, APIServer *Process
	Client          kubernetes.Interface
	Dynamic         dynamic.Interface
	// Kubeconfig is that of an administrator. ExporterKubeconfig has the same
	// rights, and its requests are recorded.
	Kubeconfig, ExporterKubeconfig string

	dir, address, etcdURL string
}

// StartCluster starts an empty cluster.
func StartCluster(t T) *Cluster {
	c := &Cluster{dir: TempDir(t), address: FreeAddress(t), etcdURL: "http://" + FreeAddress(t)}
	peerURL := "http://" + FreeAddress(t)
	c.Etcd = serve(t, Command("etcd", "--data-dir", filepath.Join(c.dir, "etcd"), "--listen-client-urls", c.etcdURL,
		"--advertise-client-urls", c.etcdURL,
		"--listen-peer-urls", peerURL, "--initial-advertise-peer-urls", peerURL, "--initial-cluster",
		"default="+peerURL), filepath.Join(c.dir, "etcd.log"))

	key := Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	WriteFile(t, c.dir, "sa.key",
		string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: Must(x509.MarshalECPrivateKey(key))(t)})))
	adminToken := rand.Text()
	exporterToken := rand.Text()
	WriteFile(t, c.dir, "tokens.csv",
		adminToken+",admin,1,system:masters\n"+exporterToken+",exporter,2,system:masters\n")
	WriteFile(t, c.dir, "audit.yaml", auditPolicy)
	c.Kubeconfig, _ = c.KubeconfigFor(t, adminToken)
	c.ExporterKubeconfig, _ = c.KubeconfigFor(t, exporterToken)

	config := &rest.Config{
		Host: "https://" + c.address, BearerToken: adminToken, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{Insecure: true}, WarningHandler: rest.NoWarnings{},
	}
	c.Client = Must(kubernetes.NewForConfig(config))(t)
	c.Dynamic = Must(dynamic.NewForConfig(config))(t)
	t.Cleanup(func() {
		if c.APIServer != nil {
			c.APIServer.Kill()
		}
	})
	c.StartAPIServer(t)
	return c
}

// StartHealthyCluster starts a cluster that holds the objects of a healthy Cozystack.
func StartHealthyCluster(t T) *Cluster {
	c := StartCluster(t)
	c.InstallCRDs(t)
	c.Apply(t, HealthyCozystack()...)
	return c
}

// StartAPIServer starts the API server, also after it was killed.
func (c *Cluster) StartAPIServer(t T) {
	host, port, _ := net.SplitHostPort(c.address)
	cmd := Command("kube-apiserver", "--etcd-servers="+c.etcdURL, "--bind-address="+host, "--advertise-address="+host,
		"--secure-port="+port,
		"--cert-dir=certs", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--endpoint-reconciler-type=none",
		"--service-account-issuer=lab", "--service-account-key-file=sa.key",
		"--service-account-signing-key-file=sa.key",
		"--service-cluster-ip-range=192.0.2.0/24", "--disable-admission-plugins=ServiceAccount",
		"--kubelet-preferred-address-types=InternalIP",
		"--audit-policy-file=audit.yaml", "--audit-log-path=audit.log")
	cmd.Dir = c.dir
	c.APIServer = Must(start(cmd, filepath.Join(c.dir, "apiserver.log")))(t)
	c.APIServer.await(t, func() error {
		return c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(context.Background()).Error()
	})
}

// KubeconfigFor writes a kubeconfig that reads its token from a file, as a pod does.
func (c *Cluster) KubeconfigFor(t T, token string) (kubeconfig, tokenFile string) {
	dir := TempDir(t)
	tokenFile = WriteFile(t, dir, "token", token)
	return WriteKubeconfig(t, c.address, "{tokenFile: "+tokenFile+"}"), tokenFile
}

// WriteKubeconfig writes a kubeconfig, with the context "lab", for any address.
func WriteKubeconfig(t T, address, user string) string {
	return WriteFile(t, TempDir(t), "kubeconfig", fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: lab
contexts: [{name: lab, context: {cluster: lab, user: lab}}]
clusters: [{name: lab, cluster: {server: "https://%s", insecure-skip-tls-verify: true}}]
users: [{name: lab, user: %s}]
`, address, user))
}

// Command prepares a tool that acts as the cluster's administrator.
func (c *Cluster) Command(name string, args ...string) *exec.Cmd {
	cmd := Command(name, args...)
	cmd.Env = append(cmd.Env, "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+filepath.Join(c.dir, "cache"))
	return cmd
}

// Shell runs commands as an operator would paste them.
func (c *Cluster) Shell(t T, script string) string {
	t.Helper()
	return Output(t, c.Command("bash", "-ec", script))
}

// Request is an entry of the audit log.
type Request struct {
	Verb, RequestURI string
	ObjectRef        struct{ APIGroup, Resource, Subresource, Namespace, Name string }
}

// ExporterRequests returns each request made with ExporterKubeconfig or by a service account.
func (c *Cluster) ExporterRequests(t T) (requests []Request) {
	for line := range strings.Lines(ReadFile(t, filepath.Join(c.dir, "audit.log"))) {
		var request Request
		if strings.HasSuffix(line, "\n") { // else it is being written
			Check(t, json.Unmarshal([]byte(line), &request))
			requests = append(requests, request)
		}
	}
	return requests
}
