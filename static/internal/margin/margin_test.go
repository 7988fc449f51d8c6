package margin

import "testing"

func TestStrip(t *testing.T) {
	for text, want := range map[string]string{
		"  a\n    b\n  c":    "a\n  b\nc",
		"    a\n  b":         "  a\nb",
		"  a\n \n   \n  b\n": "a\n\n \nb\n",
		"\ta\n  b":           "\ta\n  b",
		" \ta\n  b":          "\ta\n b",
		"  \n ":              "\n",
	} {
		if got := Strip(text); got != want {
			t.Errorf("Strip(%q) = %q, want %q", text, got, want)
		}
	}
}
