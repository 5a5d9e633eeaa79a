package lab

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// StartProxy puts a handler before the API server, and returns a kubeconfig that leads to it.
func (c *Cluster) StartProxy(t T, handler func(w http.ResponseWriter, r *http.Request, server http.Handler)) string {
	config := Must(clientcmd.BuildConfigFromFlags("", c.Kubeconfig))(t)
	config.NextProtos = []string{"http/1.1"} // for the upgrade of an exec
	proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(config.Host))(t))
	proxy.Transport = Must(rest.TransportFor(config))(t)
	proxy.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler(w, r, proxy)
	}))
	front.Config.ErrorLog = proxy.ErrorLog
	front.StartTLS()
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
	})
	return WriteKubeconfig(t, front.Listener.Addr().String(), "{}")
}
