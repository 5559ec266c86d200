// Package fabric moves bytes between the ranks of a job, and notices when one is lost.
package fabric
