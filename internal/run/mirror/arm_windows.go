package mirror

import "errors"

func arm(string) error { return errors.ErrUnsupported }
