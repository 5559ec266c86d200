package frontend

import "go/types"

// constantTable returns nil: no table of another package is copied.
func (l *lowerer) constantTable(*types.Var) *region { return nil }
