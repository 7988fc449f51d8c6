package static

import "testing"

func TestStrictnessOfMatchers(t *testing.T) { expectStrictness(t, "matchers.txt") }
