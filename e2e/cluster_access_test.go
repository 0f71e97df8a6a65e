package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/passtune/passtune/internal/llvmtest"
)

// operatorsFiles writes the settings of a server with TLS and an operator, its certificate, and a user's credentials.
func (s *site) operatorsFiles() (settings, certificate, credentials string) {
	write := func(name string, data []byte) string {
		s.check(os.WriteFile(filepath.Join(s.config, name), data, 0o600))
		return filepath.Join(s.config, name)
	}
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback
	lender.Close()
	certificate = write("server.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	key := write("server.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: llvmtest.Must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey))}))

	operator, account, user := llvmtest.Must(nkeys.CreateOperator()), llvmtest.Must(nkeys.CreateAccount()), llvmtest.Must(nkeys.CreateUser())
	tuners, system := jwt.NewAccountClaims(llvmtest.Must(account.PublicKey())), jwt.NewAccountClaims(llvmtest.Must(llvmtest.Must(nkeys.CreateAccount()).PublicKey()))
	tuners.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: jwt.NoLimit, DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit}
	settings = write("server.conf", fmt.Appendf(nil, "tls {cert_file: %q, key_file: %q}\noperator: %s\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {%s: %s, %s: %s}\n",
		certificate, key, llvmtest.Must(jwt.NewOperatorClaims(llvmtest.Must(operator.PublicKey())).Encode(operator)), system.Subject,
		system.Subject, llvmtest.Must(system.Encode(operator)), tuners.Subject, llvmtest.Must(tuners.Encode(operator))))
	token := llvmtest.Must(jwt.NewUserClaims(llvmtest.Must(user.PublicKey())).Encode(account))
	return settings, certificate, write("user.creds", llvmtest.Must(jwt.FormatUserConfig(token, llvmtest.Must(user.Seed()))))
}

func TestAnOperatorsServerWithItsOwnAuthority(t *testing.T) {
	s := newSite(t)
	settings, certificate, credentials := s.operatorsFiles()
	s.server(t.TempDir(), "-c", settings)
	s.env = []string{"PASSTUNE_NATS_CREDS=" + credentials}
	s.refused(s.passtune("worker", "--cluster", "tls://"+s.address), "PASSTUNE_NATS_CA does not vouch for")
	s.env = append(s.env, "PASSTUNE_NATS_CA="+certificate)
	s.worker("true")
	s.finish(s.passtune("tune", "--objective", "size", "--no-run", "words.c", "--evaluations", "4", "--cluster", s.address))
	if s.result().Search.Evaluations != 4 {
		t.Error("the worker has not done the jobs")
	}
}

func TestAWorkerWithoutUserNamespaces(t *testing.T) {
	s := newSite(t)
	s.guardedServer(t.TempDir())
	s.worker("echo 0 > /proc/sys/user/max_user_namespaces") // the limit is its own namespace's
	s.finish(s.passtune("tune", "--objective", "size", "--harness", "harness.c", "words.c", "--evaluations", "4", "--cluster", s.address))
	if s.result().Search.Evaluations != 4 {
		t.Error("the worker has not done the jobs")
	}
	s.awaitText(s.passtune(sizeStudy("--cluster", s.address, "--out", "debug")...), "It has no user namespaces")
}
