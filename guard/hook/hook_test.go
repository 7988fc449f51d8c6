package hook

import "testing"

func TestJoinKeepsAnObjection(t *testing.T) {
	advice, refusal := Verdict{Reason: "a"}, Verdict{Decision: Deny, Reason: "b"}
	for want, got := range map[Verdict]Verdict{
		{}:                                 Verdict{}.Join(Verdict{}),
		refusal:                            Verdict{}.Join(refusal),
		{Decision: Deny, Reason: "a\n\nb"}: advice.Join(refusal),
		{Decision: Deny, Reason: "b\n\na"}: refusal.Join(advice),
	} {
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAHookMayOnlySeeMoreAndWaitLonger(t *testing.T) {
	before := Settings{Hooks: []Registration{{"Before", "Edit|Bash", "run", 30}}}
	for after, lost := range map[Registration]bool{
		{"Before", "Bash|Edit|Write", "run", 60}: false,
		{"Before", "*", "run", 30}:               false,
		{"Before", "Edit", "run", 30}:            true,
		{"Before", "Edit|Bash", "run", 29}:       true,
		{"Before", "Edit|Bash", "other", 30}:     true,
		{"After", "Edit|Bash", "run", 30}:        true,
	} {
		if got := Losses(before, Settings{Hooks: []Registration{after}}); (len(got) > 0) != lost {
			t.Errorf("%+v: got %q", after, got)
		}
	}
}
