/** The edits (a letter added, dropped, changed, or two swapped) between `target` and each start of `word`, by its length. */
function distancesToStarts(target: string, word: string): number[] {
  let before: number[] = [];
  let previous = Array.from({ length: word.length + 1 }, (_, index) => index);
  for (let row = 1; row <= target.length; row++) {
    const current = [row];
    for (let column = 1; column <= word.length; column++) {
      const isSwap = target[row - 1] === word[column - 2] && target[row - 2] === word[column - 1] && row > 1;
      current[column] = Math.min(
        (previous[column] ?? 0) + 1,
        (current[column - 1] ?? 0) + 1,
        (previous[column - 1] ?? 0) + Number(target[row - 1] !== word[column - 1]),
        isSwap ? (before[column - 2] ?? 0) + 1 : Number.POSITIVE_INFINITY,
      );
    }
    before = previous;
    previous = current;
  }
  return previous;
}

function distance(a: string, b: string): number {
  return distancesToStarts(a, b)[b.length] ?? 0;
}

function allowedEdits(word: string): number {
  return word.length < 8 ? 1 : 2;
}

export interface IndexedTerm {
  term: string;
  passages: number;
}

/** The stems that a misspelt word could have, likeliest first. Its own stem is no guide: a typo changes how it is cut. */
export function nearStems(word: string, indexed: readonly IndexedTerm[]): string[] {
  return indexed
    .flatMap(({ term, passages }) => {
      const distances = distancesToStarts(term, word);
      const edits = Math.min(...distances);
      // Letters that the stem leaves unexplained must be an ending, and endings are short.
      const cost = edits + (word.length - distances.lastIndexOf(edits)) / 4;
      return edits <= allowedEdits(word) ? [{ term, passages, cost }] : [];
    })
    .sort((a, b) => a.cost - b.cost || b.passages - a.passages || (a.term < b.term ? -1 : 1))
    .map(({ term }) => term);
}

/** The nearest of some real words, if any is near enough. Of two that are equally near, the earlier one wins. */
export function nearestWord(word: string, words: readonly string[]): string | undefined {
  const scored = words.map((each) => ({ each, edits: distance(each, word) }));
  return scored.filter(({ edits }) => edits <= allowedEdits(word)).sort((a, b) => a.edits - b.edits)[0]?.each;
}
