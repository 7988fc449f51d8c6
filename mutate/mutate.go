// Package mutate makes small changes to Go code and reports which of them the tests notice.
package mutate

import (
	"context"
	"errors"
)

// Run mutates the code that opts selects and judges each mutant.
func Run(context.Context, Options) (Result, error) {
	return Result{}, errors.New("mutation testing is not built yet; pass --no-mutation")
}
