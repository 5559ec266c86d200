// Package crew makes the ranks of a job into one engine.
//
// Rank 0 has the [Engine]. It plans each command with package spread and sends it down a
// tree at once, without waiting for earlier ones. Every rank, rank 0 too, is a member
// that takes commands in order and follows its row of the plan (member.go, move.go,
// compute.go). Reports come back up the tree (relay.go).
//
// A member makes all its moves even if its items fault or are cancelled, so the ranks
// never fall out of step, and only a lost rank ends the job.
package crew
