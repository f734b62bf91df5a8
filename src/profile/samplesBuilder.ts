import type { Samples } from './tables';

const FIELDS = 5;

function withRoomFor(length: number, buffer: Float64Array): Float64Array {
  if (length <= buffer.length) return buffer;
  const larger = new Float64Array(2 * length);
  larger.set(buffer);
  return larger;
}

/** Collects one run's samples after another in the same buffers, which spares the garbage collector most of its work. */
export class SamplesBuilder {
  private rows: Float64Array = new Float64Array(0);
  private spans: Float64Array = new Float64Array(0);
  private count = 0;
  private spansLength = 0;
  private spansStart = 0;

  /** For the sample that is added next. Only the ratios of the weights count. */
  addSpan(first: number, buckets: number, weight: number): void {
    const spans = (this.spans = withRoomFor(this.spansLength + 3, this.spans));
    spans[this.spansLength++] = first;
    spans[this.spansLength++] = buckets;
    spans[this.spansLength++] = weight;
  }

  add(thread: number, stack: number, metric: number, value: number): void {
    const { spans, spansStart, spansLength } = this;
    let weights = 0;
    for (let at = spansStart + 2; at < spansLength; at += 3) weights += spans[at] ?? 0;
    for (let at = spansStart + 2; at < spansLength; at += 3) spans[at] = (spans[at] ?? 0) / weights || 0;

    let at = FIELDS * this.count++;
    const rows = (this.rows = withRoomFor(at + FIELDS, this.rows));
    rows[at++] = thread;
    rows[at++] = stack;
    rows[at++] = metric;
    rows[at++] = value;
    rows[at] = this.spansStart = spansLength;
  }

  /** All that were added since the last call. */
  take(): Samples {
    const { rows, count: length } = this;
    function column<Column extends Int32Array | Float64Array>(field: number, values: Column): Column {
      for (let index = 0; index < length; index++) values[index] = rows[index * FIELDS + field] ?? 0;
      return values;
    }
    const spans = new Float32Array(this.spans.subarray(0, this.spansLength));
    this.count = this.spansLength = this.spansStart = 0;
    return {
      length,
      thread: column(0, new Int32Array(length)),
      stack: column(1, new Int32Array(length)),
      metric: column(2, new Int32Array(length)),
      value: column(3, new Float64Array(length)),
      spans,
      spansEnd: column(4, new Int32Array(length)),
    };
  }
}
