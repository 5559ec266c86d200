// Package pgas runs one program as many ranks, with collectives, messages and one-sided memory.
//
// A program calls [Main], or [Join], and gets the [Team] of all ranks. It joins whichever job started it:
// one of mpirun, srun or volley run, or a job of one rank if it was run alone.
//
// Elements may be of any type without pointers. dst and src may overlap in every call, and may be the same slice.
//
// All ranks of a team make the same collective calls in the same order. Ranks that disagree on the function, operation,
// type, count or root get an error that wraps [ErrMismatch] and shows both calls; no rank accepts data from such a call.
// A mismatch, or a collective whose context ends, breaks the team on every rank: later calls fail with [ErrBroken].
// A rank that is lost is named in a [RankError].
package pgas
