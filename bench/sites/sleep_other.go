//go:build !linux

package main

import "time"

func sleepUntil(when time.Time) { time.Sleep(time.Until(when)) }
