const MAX_REMEMBERED_CHARS = 8_000_000;
const ENTRY_CHARS = 64;

/** For work on texts that come up again and again, such as a conversation's on each of its turns. Its memory is bounded. */
export function memoised<Result>(work: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  let chars = 0;
  return (text) => {
    if (known.has(text)) return known.get(text) as Result;
    if (chars > MAX_REMEMBERED_CHARS) {
      known.clear();
      chars = 0;
    }
    const result = work(text);
    known.set(text, result);
    chars += text.length + ENTRY_CHARS;
    return result;
  };
}
