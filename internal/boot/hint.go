package boot

// LooksLikeRankZero guesses from the environment, for code that runs before Join. A lone process does.
func LooksLikeRankZero() bool {
	s, _ := seatFromEnvironment() // Join reports a bad seat
	return s.rank == 0
}
