package catalog

// The mutation operators.
const (
	OpBoundary      = "boundary"
	OpComparison    = "negate-comparison"
	OpArithmetic    = "arithmetic"
	OpIncrement     = "increment"
	OpLogical       = "logical"
	OpBoolean       = "boolean"
	OpDropMinus     = "drop-minus"
	OpDropNot       = "drop-not"
	OpSwallowError  = "swallow-error"
	OpDropCall      = "drop-call"
	OpDropAssign    = "drop-assignment"
	OpForceTrue     = "force-true"
	OpForceFalse    = "force-false"
	OpReturnZero    = "return-zero"
	OpBreakContinue = "break-continue"
)

// Operators lists the names of the mutation operators.
func Operators() []string {
	return []string{
		OpBoundary, OpComparison, OpArithmetic, OpIncrement, OpLogical, OpBoolean, OpDropMinus, OpDropNot,
		OpSwallowError, OpDropCall, OpDropAssign, OpForceTrue, OpForceFalse, OpReturnZero, OpBreakContinue,
	}
}
