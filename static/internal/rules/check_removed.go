package rules

var checkRemoved = rule{
	id:      "check-removed",
	summary: "a check was removed or commented out",
	section: lostChecks,
	fix:     putBack,
	doc:     "A check is deleted, commented out or turned into logging. Adding another does not make up for it.",
	example: `
 def test_total():
     assert total([2, 3]) == 5
-    assert average([2, 3]) == 2.5
+    print(average([2, 3]))
`,
	removed: func(e *explainer, r *removal) *finding { return e.describeRemoval(r, titleOf(r.old)+" lost a check") },
	added:   (*explainer).lostUnparsed,
}
