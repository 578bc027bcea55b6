package infer

import (
	"testing"

	"github.com/ramjet-io/ramjet/schema"
)

func TestCredential(t *testing.T) {
	text := &schema.Field{Type: schema.Type{Kind: schema.String}}
	for path, want := range map[string]bool{
		"secret_key": true, "token": true, "credentials": true, "kubernetes.client_key": true, "key_material": true,
		"headers.value": true, "additional_headers": true, "auth_login.parameters": true,
		"token_name": false, "endpoints.secretsmanager": false, "endpoints.keyspaces": false, "ignore_tags.keys": false,
		"headers.name": false, "oauth_token_endpoint": false, "password_file": false,
	} {
		if got := Credential(path, text); got != want {
			t.Errorf("%s: got %t, want %t", path, got, want)
		}
	}
	if Credential("skip_child_token", &schema.Field{Type: schema.Type{Kind: schema.Bool}}) {
		t.Error("a switch is taken for a credential")
	}
}

func TestSecretOutput(t *testing.T) {
	for name, want := range map[string]bool{
		"secret_access_key": true, "password": true, "hcx_initial_password": true, "client_secret": true, "private_key": true, "token": true, "sm_access_token": true,
		"access_key": false, "public_key": false, "lock_token": false, "verification_token": false, "encrypted_password": false, "secret_id": false,
	} {
		if got := SecretOutput(&schema.Field{Name: name, Computed: true, Type: schema.Type{Kind: schema.String}}); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
