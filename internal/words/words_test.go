package words

import "testing"

func TestUsersTextStaysText(t *testing.T) {
	for _, tc := range []struct{ got, want string }{
		{Inert("a\x1b[2J\u202e\xff\t\né"), `a\x1b[2J\u202e` + "\ufffd\t\né"},
		{Line("a\r\nb"), `a\r\nb`},
		{Clip("héllo", 5), "héllo"},
		{Clip("héllo", 4), "hél…"},
		{WithoutWorkflowCommands("a::b\n  ::warning::c\n##[error]"), "a::b\n  \\::warning::c\n##\\[error]"},
	} {
		if tc.got != tc.want {
			t.Errorf("got %q, want %q", tc.got, tc.want)
		}
	}
}

func TestHasOnlyWholeWords(t *testing.T) {
	for text, want := range map[string]bool{
		"fee": true, "(fee)": true, "fees fee": true, "/fee:": true, "@fee[": true, "`fee{": true,
		"": false, "afee": false, "feez": false, "Afee": false, "feeZ": false, "0fee": false, "fee9": false, "fee_": false, "feefee": false,
	} {
		if Has(text, "fee") != want {
			t.Errorf("Has(%q) = %v", text, !want)
		}
	}
	if Has("a b", "") {
		t.Error("the empty word was found")
	}
}
