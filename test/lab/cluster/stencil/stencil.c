// Four ranks smooth a row of cells. The last rank has more cells than the others, and one line does needless work.
#include <mpi.h>
#include <stdio.h>

enum { CELLS = 10000, STEPS = 250 };
static double cells[3 * CELLS];

__attribute__((noinline)) void weigh(int count) {
  for (int i = 0; i < count; i++) {
    volatile double weight = 1;
    // The weight is 1 whatever happens here. Delete the next line, and press Ctrl+Shift+F6.
    for (int k = 0; k < 24; k++) weight = 1 / weight;
    cells[i] *= weight;
  }
}

__attribute__((noinline)) void smooth(int count) {
  for (int pass = 0; pass < 8; pass++)
    for (int i = 1; i < count - 1; i++) cells[i] = (cells[i - 1] + cells[i] + cells[i + 1] + 1) / 3;
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int count = rank == ranks - 1 ? 3 * CELLS : CELLS;
  for (int step = 0; step < STEPS; step++) {
    weigh(count);
    smooth(count);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  printf("Rank %d of %d is done\n", rank, ranks);
  return MPI_Finalize();
}
