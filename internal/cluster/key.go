package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/textfile"
)

// A key is a certificate with its private key, in one PEM file. The embedded server and all its clients show
// that same certificate and accept no other, so each side knows that the other has the file.
const keyName = "passtune"

// DefaultKey returns the path of the user's key.
func DefaultKey() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%w; name the cluster's key with --key", err)
	}
	return filepath.Join(dir, "passtune", "cluster.key"), nil
}

// makeKey writes a new key, unless there is one.
func makeKey(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		DNSNames: []string{keyName}, NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(100, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	template.Subject.CommonName = keyName
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	secret, secretErr := x509.MarshalPKCS8PrivateKey(private)
	if err = errors.Join(err, secretErr, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...)
	pending := path + "." + rand.Text()
	defer os.Remove(pending)
	if err = os.WriteFile(pending, text, 0o600); err == nil {
		err = os.Link(pending, path)
	}
	if errors.Is(err, fs.ErrExist) { // another command was quicker
		return nil
	}
	return err
}

// readKey returns the settings for either side of a connection.
func readKey(path string) (*tls.Config, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("others may read the cluster's key, and could then run code on its workers: chmod 600 %s", proc.Quote(path))
	}
	text, err := textfile.Read(path, 64<<10)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair([]byte(text), []byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s is not a key that --listen has made; copy it again", path)
	}
	own := x509.NewCertPool()
	own.AddCert(pair.Leaf)
	return &tls.Config{
		Certificates: []tls.Certificate{pair}, RootCAs: own, ClientCAs: own, ServerName: keyName,
		ClientAuth: tls.RequireAndVerifyClientCert, MinVersion: tls.VersionTLS13,
	}, nil
}
