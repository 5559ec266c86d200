//go:build !linux

package crew

import "time"

func processorTime() (time.Duration, bool) { return 0, false }

func systemLimits() limits { return limits{} }
