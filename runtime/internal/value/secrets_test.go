package value

import (
	"encoding/base64"
	"strings"
	"testing"
)

const secretState = `{"name":"public","password":"hunter22","pin":4711,"keys":["key-0","key-1"],"data":{"tls.crt":"certificate"},
	"logins":[{"user_name":"admin"}],"rule":[{"from_port":1},{"token":"token-1"}],"ingress":[{"token":"token-2"}]}`

func TestConnectionDetailsRestoreTheSecrets(t *testing.T) {
	v := stateOf(t, secretState)
	details := ConnectionDetails(server, v)
	texts := map[string]string{}
	for key, data := range details {
		texts[key] = string(data)
	}
	expect(t, texts, map[string]string{
		"attribute.password": "hunter22", "attribute.pin": "4711", "attribute.key.0": "key-0", "attribute.key.1": "key-1",
		"attribute.data.tls.crt": "certificate", "attribute.login.0.user_name": "admin",
		"attribute.rule.1.token": "token-1", "attribute.ingress.0.token": "token-2",
	})
	public := WithoutSecrets(server, v)
	expectState(t, public, `{"name":"public","rule":[{"from_port":1},{}],"ingress":[{}]}`)
	expectState(t, FillSecrets(server, public, details), secretState)
}

func TestFillSecretsKeepsTheOrderOfLongLists(t *testing.T) {
	state := `{"keys":["` + strings.Join(strings.Split("abcdefghijkl", ""), `","`) + `"]}`
	expectState(t, FillSecrets(server, stateOf(t, `{}`), ConnectionDetails(server, stateOf(t, state))), state)
}

func TestSecretKey(t *testing.T) {
	expect(t, SecretKey("attribute.data.a/b é"), "attribute.data.a_b__")
	expect(t, len(SecretKey(strings.Repeat("a", 300))), 253)
}

func TestRedact(t *testing.T) {
	var secrets Secrets
	secrets.AddFrom(server, stateOf(t, secretState))
	for _, text := range []string{"no", `p@ss "word"<`, "first line\nsecond line\n", `{"key":"inner-secret"}`, "abcdefgh", "efghijkl"} {
		secrets.Add(text)
	}
	for text, want := range map[string]string{
		"public has no hunter22, 4711 or token-1": "public has no *, * or *",
		`got "p@ss \"word\"<"`:                    `got "*"`,
		`{"p":"p@ss \"word\"\u003c"}`:             `{"p":"*"}`,
		"?p=p%40ss+%22word%22%3C":                 "?p=*",
		"bad: second line":                        "bad: *",
		"bad: inner-secret":                       "bad: *",
		"abcdefghijkl":                            "*",
	} {
		expect(t, secrets.Redact(text), strings.ReplaceAll(want, "*", Mask))
	}
}

func TestRedactFindsBase64AtAnyOffset(t *testing.T) {
	const secret = "correct-horse-battery"
	var secrets Secrets
	secrets.Add(secret)
	for _, user := range []string{"", "a:", "ab:", "abc:"} {
		header := base64.StdEncoding.EncodeToString([]byte(user + secret + "@host"))
		left := strings.Replace(secrets.Redact(header), Mask, "", 1)
		if hidden := len(header) - len(left); hidden < len(secret)*4/3-1 {
			t.Errorf("only %d characters of %s are hidden", hidden, header)
		}
	}
}

func TestEchoed(t *testing.T) {
	var secrets Secrets
	secrets.Add("hunter22")
	secrets.Add("admin")
	expect(t, secrets.Echoed(`{"password":"hunter22"}`), true)
	expect(t, secrets.Echoed("the administrator"), false)
	rest := secrets.Without("user hunter22")
	expect(t, rest.Echoed("hunter22"), false)
}
