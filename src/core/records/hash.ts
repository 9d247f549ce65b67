const ID_LENGTH = 10;

/** Ten characters of `[0-9a-z]` from a number below 2^53. */
export function idFromNumber(value: number): string {
  return value.toString(36).padStart(ID_LENGTH, "0").slice(-ID_LENGTH);
}

function mixBits(bits: number): number {
  const mixed = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (again ^ (again >>> 16)) >>> 0;
}

/**
 * The same text gives the same id on every machine. Stored ids depend on this, so it never changes.
 * It guards against chance, not attack: loading `node:crypto` would cost a fifth of a Node start.
 */
export function derivedId(text: string): string {
  let low = 0x811c9dc5 | 0;
  let high = text.length;
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0xcc9e2d51);
    low ^= low >>> 15;
    high = Math.imul(((high << 13) | (high >>> 19)) ^ low, 0x1b873593);
  }
  return idFromNumber((mixBits(high) >>> 11) * 2 ** 32 + mixBits(low ^ mixBits(high)));
}
