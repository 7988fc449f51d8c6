package catalog

// Operators lists the names of the mutation operators.
func Operators() []string { return nil }
