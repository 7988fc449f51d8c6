package secret

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for names, want := range map[string]string{
		"API_TOKEN npm_config__authToken PGPASSWORD AWS_SECRET_ACCESS_KEY STRIPE_KEY2 DB_PASS MYSQL_PWD GH_PAT SENTRY_DSN SLACK_WEBHOOK_URL": "***",
		"PWD OLDPWD PATH HOME KEYBOARD GIT_AUTHOR_NAME GOPRIVATE SSH_AUTH_SOCK GIT_CONFIG_KEY_0 BYPASS":                                      "some-value",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := masker([]string{name + "=some-value"}).Replace("some-value"); got != want {
				t.Errorf("%s: got %s", name, got)
			}
		}
	}
}

func TestValues(t *testing.T) {
	mask := masker([]string{
		"A_TOKEN=s3cret", "B_TOKEN=s3cret-and-more", `C_TOKEN=say "a/b" & go`, "D_KEY=first line\r\n  second line\r\nab", "E_TOKEN=", "USE_TOKEN=true", "NO_TOKEN=false",
		"DATABASE_URL=postgres://shop:p%40ssword@db/shop", "REMOTE=https://opaque-credential-of-some-length@example.com/a.git", "ORIGIN=ssh://deploy@example.com/a.git",
	})
	for text, want := range map[string]string{
		"got s3cret, s3cret-and-more":        "got ***, ***",
		`want "say \"a/b\" & go"`:            `want "***"`,
		`{"t":"say \"a/b\" \u0026 go"}`:      `{"t":"***"}`,
		"GET /?t=say+%22a%2Fb%22+%26+go":     "GET /?t=***",
		`--- FAIL: TestA/say_"a/b"_&_go`:     "--- FAIL: TestA/***",
		"Basic czNjcmV0":                     "Basic ***",
		"    first line\n\tsecond line\n ab": "    ***\n\t***\n ab",
		"postgres://shop:p%40ssword@db/shop": "postgres://shop:***@db/shop",
		"p@ssword":                           "***",
		"opaque-credential-of-some-length":   "***",
		"true, false and deploy":             "true, false and deploy",
	} {
		if got := mask.Replace(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
