package mpi

import "testing"

func TestOnlyOldMPICHOverUCXGoesUnfinalised(t *testing.T) {
	mpich := func(version, device string) string {
		return "MPICH Version:\t" + version + "\nMPICH Release date:\tunreleased\nMPICH Device:\t" + device + "\n"
	}
	for version, want := range map[string]bool{
		mpich("3.4.1", "ch4:ucx"):  true,
		mpich("4.0.2", "ch4:ucx"):  true,
		mpich("4.1", "ch4:ucx"):    true,
		mpich("4.0.2", "ch4:ofi"):  false,
		mpich("4.2.1", "ch4:ucx"):  false,
		mpich("4.10.0", "ch4:ucx"): false,
		mpich("5.0.2", "ch4:ucx"):  false, // it would leave its files in /dev/shm
		"Open MPI v4.1.4":          false,
	} {
		if got := hangsInFinalize.MatchString(version); got != want {
			t.Errorf("%q: %v, want %v", version, got, want)
		}
	}
}
