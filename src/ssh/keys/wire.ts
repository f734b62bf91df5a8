// SSH's binary encoding (RFC 4251), in which keys, certificates and agents speak.

export function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Each part with its length in front. */
export function strings(...parts: readonly (string | Buffer)[]): Buffer {
  return Buffer.concat(parts.flatMap((part) => [uint32(Buffer.byteLength(part)), Buffer.from(part)]));
}

/** An unsigned big-endian number, in the shortest form that does not look negative. */
export function unsigned(bytes: Buffer): Buffer {
  const digits = bytes.subarray(bytes.findIndex((byte) => byte !== 0));
  return digits.readInt8() < 0 ? Buffer.concat([Buffer.of(0), digits]) : digits;
}

/** Each read throws when there are too few bytes left. */
export class Reader {
  constructor(private rest: Buffer) {}

  bytes(count: number): Buffer {
    if (count > this.rest.length) throw new RangeError('The data is cut short');
    const taken = this.rest.subarray(0, count);
    this.rest = this.rest.subarray(count);
    return taken;
  }

  uint32(): number {
    return this.bytes(4).readUInt32BE();
  }

  string(): Buffer {
    return this.bytes(this.uint32());
  }

  text(): string {
    return this.string().toString();
  }
}

/** The type that a public key or certificate starts with, such as "ssh-ed25519". */
export const typeOf = (blob: Buffer): string => new Reader(blob).text();
