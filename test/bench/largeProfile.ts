export const [FUNCTIONS, RANKS] = [50_000, 1024];
/** With this many each, the ranks have all the rows that a summary may hold. */
const ROWS = 488;
const [FILES, BUCKETS, BUCKET] = [500, 200, 50_000];

/**
 * A made-up summary at the format's limits. Each function has two lines and six callees, and every stack is in some
 * rank. A rank has a few heavy stacks that all share, and many light ones.
 */
export function largeSummary() {
  const rows = [
    ['format', 2],
    ['directory', '/work/large', '/home/me'],
    ['metric', 'user'],
    ['metric', 'kernel'],
  ];
  rows.push(['module', '/work/large/app', 'lines', 1, 0]);
  for (let n = 1; n <= FILES; n++) rows.push(['file', ...Array(2).fill(`/work/large/src/part${n}.cpp`), 'current']);
  for (let n = 0; n < FUNCTIONS; n++) {
    const name = `solver::Block<double, ${n % 7}>::step${n}`;
    rows.push(n === 0 ? ['symbol', 'main'] : ['symbol', `_ZN6solver5Block4step${n}Ei`, name, `${name}(int)`]);
    const [file, first] = [1 + (n % FILES), 1 + 10 * Math.floor(n / FILES)];
    const caller = n === 0 ? 0 : 2 * Math.floor((n - 1) / 6) + 1;
    for (const turn of [0, 1]) {
      rows.push(['source', file, first + turn, 0, 1, '{', `sum += term(${n}, ${turn});`, '}']);
      rows.push(['frame', 1, n + 1, file, first + turn, 0], ['stack', 2 * n + turn + 1, caller]);
    }
  }

  for (let rank = 0; rank < RANKS; rank++) {
    const wall = BUCKETS * BUCKET;
    rows.push(['run', rank, RANKS, `cn${rank >> 6}`, rank % 64, 1, wall, BUCKET, 9000, 1, 9000, 'dwarf']);
    rows.push(['thread', 100 + rank, wall, 0, 0]);
    for (let row = 0; row < ROWS; row++) {
      const isHeavy = row < 20;
      const stack = 1 + (isHeavy ? 2 * row * row : ((rank * ROWS + row) * 7919) % (2 * FUNCTIONS));
      const [spans, part] = isHeavy ? [20, 9000 + 7 * ((rank * row) % 1000)] : [1, 9000];
      const firstOf = (span) => (isHeavy ? span * 10 : (row * 13) % 150);
      const text = Array.from({ length: spans }, (_, span) => `${firstOf(span)} ${isHeavy ? 10 : 50} ${part}`);
      rows.push(['sample', 1, stack, row % 50 === 7 ? 2 : 1, spans * part, text.join(' ')]);
    }
  }
  return `${rows.map((row) => row.join('\t')).join('\n')}\nEND\n`;
}
