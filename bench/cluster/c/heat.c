// Usage: heat N STEPS. Each rank has at least one inner plane.
#include "common.h"

static int64_t n, plane;

static void diffuse(float *restrict next, const float *restrict u, int64_t first, int64_t last) {
    for (int64_t z = first; z <= last; z++)
        for (int64_t y = 1; y < n - 1; y++)
            for (int64_t i = z * plane + y * n + 1, end = i + n - 2; i < end; i++)
                next[i] = 0.25f * u[i] + 0.125f * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - plane] + u[i + plane]);
}

int main(int argc, char **argv) {
    join(&argc, &argv);
    n = atoll(argv[1]), plane = n * n;
    int64_t depth = (n - 2) * (rank + 1) / size - (n - 2) * rank / size;
    int below = rank > 0 ? rank - 1 : MPI_PROC_NULL, above = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
    float *u = allocate((depth + 2) * plane * sizeof *u), *next = allocate((depth + 2) * plane * sizeof *u);
    for (int64_t i = 0; i < (depth + 2) * plane; i++) u[i] = next[i] = i % n ? 0 : 100;

    double start = start_clock(), heat = 0;
    for (int step = atoi(argv[2]); step > 0; step--) {
        MPI_Request halos[4];
        MPI_Irecv(u, plane, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &halos[0]);
        MPI_Irecv(u + (depth + 1) * plane, plane, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &halos[1]);
        MPI_Isend(u + plane, plane, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &halos[2]);
        MPI_Isend(u + depth * plane, plane, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &halos[3]);
        diffuse(next, u, 2, depth - 1);
        MPI_Status statuses[4];
        MPI_Waitall(4, halos, statuses);
        diffuse(next, u, 1, 1);
        if (depth > 1) diffuse(next, u, depth, depth);
        float *old = u;
        u = next, next = old;
    }
    for (int64_t i = rank > 0 ? plane : 0; i < (depth + 1 + (rank == size - 1)) * plane; i++) heat += u[i];
    MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return finish(start, "heat", heat);
}
