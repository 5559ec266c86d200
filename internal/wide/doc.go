// Package wide plans collectives between sites, where links are slow and unequal.
// It does no I/O: the real transport and the simulator both run what it plans.
//
// A Tree says who sends to whom. FEF and ECEF (Bhat, Raghavendra and Prasanna)
// grow one for a message sent whole, and LoadTree for a message sent in chunks.
// A Plan pairs such a tree with a second that shares as few links with it as it
// can, after the two-tree broadcast of Cha and others (TTCC). A Node makes one
// site's decisions as the plan unfolds.
//
// Times are in seconds and sizes in bytes.
package wide
