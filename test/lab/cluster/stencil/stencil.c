// Heat spreads along a rod. The last rank has too many cells, and one line does needless work.
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { CELLS = 50000, STEPS = 6, SWEEPS = 8 };
static double heat[2 * CELLS];

__attribute__((noinline)) void weigh(int count) {
  for (int i = 0; i < count; i++) {
    volatile double w = 1;
    // Delete the next line, and press Ctrl+Shift+F6 (Mac: Ctrl+Cmd+R).
    for (int k = 0; k < 48; k++) w = 1 / w;
    heat[i] *= w;
  }
}

__attribute__((noinline)) void smooth(int count) {
  for (int pass = 0; pass < 8; pass++)
    for (int i = 1; i < count; i++)
      heat[i] = (heat[i - 1] + heat[i]) / 2;
}

__attribute__((noinline)) void radiate(int count) {
  for (int i = 0; i < count; i++)
    heat[i] -= pow(heat[i], 4) / 1e4;
}

__attribute__((noinline)) double step(int count) {
  for (int sweep = 0; sweep < SWEEPS; sweep++) {
    weigh(count);
    smooth(count);
    radiate(count);
  }
  double sum = heat[count / 2];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

// The pause stands for a slow file system.
__attribute__((noinline)) void set_up(int count) {
  usleep(400000);
  for (int i = 0; i < count; i++)
    for (int wave = 1; wave <= 40; wave++) heat[i] += (1 + sin(wave * i * 1e-3)) / 40;
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int count = rank == ranks - 1 ? 7 * CELLS / 4 : CELLS;
  set_up(count);
  double sum = 0;
  for (int n = 0; n < STEPS; n++) sum = step(count);
  printf("Rank %d of %d is done, at %.3f\n", rank, ranks, sum);
  return MPI_Finalize();
}
