package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

func franzClient(r request, options []kgo.Opt) (*kgo.Client, error) {
	options = append(options,
		kgo.SeedBrokers(strings.Split(r.Bootstrap, ",")...),
		kgo.MetadataMinAge(100*time.Millisecond),
		kgo.WithLogger(kgo.BasicLogger(os.Stderr, kgo.LogLevelWarn, nil)))
	if r.TLS != nil {
		config, err := tlsConfig(r)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.Dialer(tlsDialer(config)))
	}
	if r.SASL != nil {
		user, secret := r.SASL.Username, r.SASL.Password
		options = append(options, kgo.SASL(map[string]sasl.Mechanism{
			"PLAIN":         plain.Auth{User: user, Pass: secret}.AsMechanism(),
			"SCRAM-SHA-256": scram.Auth{User: user, Pass: secret}.AsSha256Mechanism(),
			"SCRAM-SHA-512": scram.Auth{User: user, Pass: secret}.AsSha512Mechanism(),
			"OAUTHBEARER":   oauth.Auth{Token: secret}.AsMechanism(),
		}[r.SASL.Mechanism]))
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return nil, err
	}
	if err := client.Ping(context.Background()); err != nil {
		// Left open, it would join its group later, and own partitions that nobody polls.
		client.Close()
		return nil, err
	}
	return client, nil
}

func tlsConfig(r request) (*tls.Config, error) {
	authority, err := os.ReadFile(r.TLS.CaFile)
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(authority)
	if err != nil || r.TLS.CertFile == "" {
		return config, err
	}
	pair, err := tls.LoadX509KeyPair(r.TLS.CertFile, r.TLS.KeyFile)
	config.Certificates = []tls.Certificate{pair}
	return config, err
}

func tlsDialer(config *tls.Config) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, _ := net.SplitHostPort(address)
		dialer := tls.Dialer{Config: config.Clone()}
		dialer.Config.ServerName = host
		if strings.HasSuffix(host, ".test") {
			address = "127.0.0.1:" + port
		}
		return dialer.DialContext(ctx, network, address)
	}
}
