package match

import "testing"

func TestSharedIsThePartOfAllWordsThatBothHave(t *testing.T) {
	if got := shared(map[string]bool{"a": true, "b": true}, map[string]bool{"b": true, "c": true, "d": true}); got != 0.25 {
		t.Errorf("got %v, want 0.25", got)
	}
	if got := shared(nil, nil); got != 0 {
		t.Errorf("no words share %v", got)
	}
}
