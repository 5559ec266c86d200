package files

import "github.com/volley-hpc/volley"

//volley:kernel // want `cannot be in a test file`
func inTest(volley.Item) {}
