package guard

import "testing"

func TestOnlyInserts(t *testing.T) {
	for after, want := range map[string]bool{
		"abc": true, "xabc": true, "abxc": true, "abcx": true, "abcabc": true,
		"": false, "ab": false, "bc": false, "axc": false, "xabcx": false,
	} {
		if got := onlyInserts([]byte("abc"), []byte(after)); got != want {
			t.Errorf("abc to %q: got %v", after, got)
		}
	}
}
