// Heat spreads in a plate, which also cools.
// docs/tutorial.md finds and fixes its slow loop.
#include <stdio.h>

enum { N = 2048, STEPS = 30 };
static float t[N][N], next[N][N];

__attribute__((noinline)) void spread(void) {
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      next[i][j] = (t[i-1][j] + t[i+1][j] +
                    t[i][j-1] + t[i][j+1]) / 4;
}

__attribute__((noinline)) void cool(void) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      t[i][j] = 0.99f * next[i][j];
}

int main(void) {
  t[N/2][N/2] = 10000;
  for (int step = 0; step < STEPS; step++) {
    spread();
    cool();
  }
  printf("The centre is at %.2f\n", t[N/2][N/2]);
}
