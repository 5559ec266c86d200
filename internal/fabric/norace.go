//go:build !race

package fabric

func orderForRaceDetector() {}
