/** What `StableRows` needs to know of a tree. The root is `undefined`. */
interface RowSource<Row> {
  childrenOf(parent: Row | undefined): Promise<Row[]>;
  /** Tells a row from its siblings, and stays the same from one drawing to the next. */
  keyOf(row: Row): string;
  /** All that the user sees of a row. */
  lookOf(row: Row): string;
  /** Has the view draw this row, and what is under it, again. */
  redraw(row: Row | undefined): void;
}

/**
 * VS Code forgets every row under one that it redraws until it has fetched them again, and a menu that is open on
 * one of those then runs its command with no row. So new rows are worked out first, the old objects take their
 * values, and only what looks different is redrawn.
 */
export class StableRows<Row extends object> {
  private readonly root = {};
  private readonly shown = new WeakMap<object, Promise<Row[]>>();
  private readonly folded = new WeakSet<Row>();

  constructor(private readonly source: RowSource<Row>) {}

  childrenOf(parent: Row | undefined): Promise<Row[]> {
    const rows = this.shown.get(parent ?? this.root) ?? this.source.childrenOf(parent);
    this.shown.set(parent ?? this.root, rows);
    return rows;
  }

  /** What is under a folded row is not worked out again, since that may ask the cluster. */
  setFolded(row: Row, isFolded: boolean): void {
    if (isFolded) this.folded.add(row);
    else if (this.folded.delete(row)) void this.update(row);
  }

  async update(parent?: Row): Promise<void> {
    const key = parent ?? this.root;
    const shown = this.shown.get(key);
    if (!shown || (parent && this.folded.has(parent))) return;

    const { source } = this;
    const fresh = await source.childrenOf(parent);
    const before = await shown;
    // Another update has finished meanwhile, perhaps with older data, so this one starts again.
    if (this.shown.get(key) !== shown) return this.update(parent);

    const unclaimed = [...before];
    const changed: Row[] = [];
    const rows = fresh.map((row) => {
      const index = unclaimed.findIndex((old) => source.keyOf(old) === source.keyOf(row));
      const [old] = index < 0 ? [] : unclaimed.splice(index, 1);
      if (old && source.lookOf(old) !== source.lookOf(row)) changed.push(old);
      return old ? Object.assign(old, row) : row;
    });
    this.shown.set(key, Promise.resolve(rows));

    const isRearranged = rows.length !== before.length || rows.some((row, index) => row !== before[index]);
    for (const row of isRearranged ? [parent] : changed) source.redraw(row);
    await Promise.all(rows.map((row) => this.update(row)));
  }
}
