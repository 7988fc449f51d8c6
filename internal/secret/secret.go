// Package secret keeps the values of environment variables that are named like secrets out of quoted output.
package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Margin is how many bytes to keep beyond the place where text is to be cut, until it has been masked.
// A secret that the cut halves would otherwise go unrecognised.
const Margin = 8 << 10

// shortest is the length under which a value, such as 1 or true, would match text that is no secret.
const shortest = 5

// shortestToken is the length from which the lone user name of a URL is taken for a token.
const shortestToken = 20

// Mask writes *** in place of each secret of this process's environment.
func Mask(text string) string { return ownMasker().Replace(text) }

var ownMasker = sync.OnceValue(func() *strings.Replacer { return masker(os.Environ()) })

func masker(environment []string) *strings.Replacer {
	var secrets []string
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		if isSecretName(name) {
			secrets = append(secrets, spellings(value)...)
		}
		if address, err := url.Parse(value); err == nil && address.User != nil {
			password, isSet := address.User.Password()
			if user := address.User.Username(); !isSet && len(user) >= shortestToken {
				password = user
			}
			secrets = append(secrets, spellings(password)...)
		}
	}
	// The longest goes first, since one secret may start with another.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, "***")
	}
	return strings.NewReplacer(pairs...)
}

var (
	// These count wherever they stand in a name, as in PGPASSWORD.
	secretParts = []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "ACCESSKEY", "PRIVATEKEY", "WEBHOOK"}
	// These count only as whole words, so that KEYBOARD and AUTHOR do not.
	secretWords = []string{"KEY", "KEYS", "PASS", "PWD", "PW", "PAT", "AUTH", "AUTHORIZATION", "BEARER", "JWT", "DSN", "COOKIE", "SALT", "CREDS", "PRIVATE"}
)

func isSecretName(name string) bool {
	name = strings.ToUpper(name)
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return name != "PWD" && name != "SSH_AUTH_SOCK" && !strings.HasPrefix(name, "GIT_CONFIG_KEY_") &&
		(slices.ContainsFunc(secretParts, func(part string) bool { return strings.Contains(name, part) }) ||
			slices.ContainsFunc(secretWords, func(word string) bool { return slices.Contains(words, word) }))
}

// spellings lists the forms in which a test is likely to print a value. Each line of one counts by
// itself, since output is indented and cut by the line.
func spellings(value string) (found []string) {
	if len(strings.TrimSpace(value)) < shortest || value == "false" {
		return nil
	}
	quoted := strconv.Quote(value)
	inJSON, _ := json.Marshal(value) // Any string has a form there.
	forms := append(strings.Split(value, "\n"), quoted[1:len(quoted)-1], string(inJSON[1:len(inJSON)-1]), url.QueryEscape(value),
		base64.RawStdEncoding.EncodeToString([]byte(value)), strings.Join(strings.Fields(value), "_"))
	for _, form := range forms {
		if form = strings.TrimSpace(form); len(form) >= shortest {
			found = append(found, form)
		}
	}
	return found
}
