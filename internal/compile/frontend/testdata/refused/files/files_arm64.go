package files

import "github.com/volley-hpc/volley"

//volley:kernel // want `file with build constraints`
func onArm(volley.Item) {}
