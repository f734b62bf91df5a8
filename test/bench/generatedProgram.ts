const [LEVELS, WIDTH] = [5, 60];

/**
 * A C program with 300 functions and thousands of call stacks, whose weights fall off as a real program's do. Its
 * argument is the amount of work, of which 1000 takes about a second. It prints the wall time that it took.
 */
export function generatedProgram() {
  const functions = [];
  for (let level = LEVELS - 1; level >= 0; level--) {
    for (let n = 0; n < WIDTH; n++) {
      const callee = (turn) =>
        level === LEVELS - 1 ? 'x += 1' : `f${level + 1}_${(n * 7 + turn * 11) % WIDTH}(choice >> 4)`;
      const calls = [1, 2, 4, 8].map((bit, turn) => `  if (choice & ${bit}) { ${callee(turn)}; x += 1; return; }\n`);
      const loop = `  for (int i = 0; i < 2000; i++) x = ${n + 2} / x;\n`;
      functions.push(`__attribute__((noinline)) void f${level}_${n}(long choice) {\n${loop}${calls.join('')}}\n`);
    }
  }
  const entries = Array.from({ length: WIDTH }, (_, n) => `f0_${n}`);
  return `#include <stdio.h>
#include <stdlib.h>
#include <time.h>
volatile double x = 3;
${functions.join('')}
void (*entries[])(long) = {${entries.join(', ')}};
double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(int argc, char **argv) {
  double start = now();
  for (long n = atol(argv[1]) * 20; n > 0; n--) entries[random() % (1 + random() % ${WIDTH})](random());
  printf("took %f\\n", now() - start);
}
`;
}
