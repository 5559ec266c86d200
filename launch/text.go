package launch

import "github.com/volley-hpc/volley/driver"

// A Text is a kernel as C.
type Text = driver.Text
