// The MPI twin of ../rank.go, for its first two calls: 0 is a broadcast and 1 an allreduce.
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long long now(void) {
	struct timespec t;
	clock_gettime(CLOCK_REALTIME, &t);
	return t.tv_sec * 1000000000LL + t.tv_nsec;
}

int main(int argc, char **argv) {
	int rank, size;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	double *all = malloc(size * sizeof *all);
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (rank == 0) puts("0");
	for (;;) {
		long long order[4] = {0}; // op, bytes, root, start
		if (rank == 0) {
			if (scanf("%lld %lld %lld", &order[0], &order[1], &order[2]) != 3) order[0] = -1;
			order[3] = now() + 100000000 + 10 * order[1];
		}
		MPI_Bcast(order, 4, MPI_LONG_LONG, 0, MPI_COMM_WORLD);
		if (order[0] < 0) break;
		int n = order[1] / 8, root = order[2], reduces = order[0] == 1;
		double *dst = malloc(n * sizeof *dst), *src = malloc(n * sizeof *src);
		for (int i = 0; i < n; i++) {
			src[i] = rank + i;
			dst[i] = rank == root ? src[i] : -1;
		}

		struct timespec start = {order[3] / 1000000000, order[3] % 1000000000};
		while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &start, NULL)) continue;
		if (reduces)
			MPI_Allreduce(src, dst, n, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
		else
			MPI_Bcast(dst, n, MPI_DOUBLE, root, MPI_COMM_WORLD);
		double took = (now() - order[3]) / 1e6;

		MPI_Barrier(MPI_COMM_WORLD);
		for (int i = 0; i < n; i++)
			if (dst[i] != (reduces ? (double)size * i + size * (size - 1) / 2 : root + i)) MPI_Abort(MPI_COMM_WORLD, 1);
		free(dst);
		free(src);
		MPI_Gather(&took, 1, MPI_DOUBLE, all, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
		for (int r = 0; rank == 0 && r < size; r++) printf("%f%c", all[r], r < size - 1 ? ' ' : '\n');
	}
	free(all);
	return MPI_Finalize();
}
