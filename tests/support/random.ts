/** A seeded generator, so that a failing property test fails the same way again. */
export function seeded(seed) {
  let state = seed >>> 0 || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  for (let i = 0; i < 8; i++) next();
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  const pick = (choices) => choices[int(0, choices.length - 1)];
  const text = (alphabet, longest) =>
    Array.from({ length: int(0, longest) }, () => pick([...alphabet])).join("");

  /** A copy of `bytes` with a few cuts, flips and repeats. */
  function mutate(bytes) {
    let result = [...bytes];
    for (let edits = int(1, 4); edits > 0; edits--) {
      const at = int(0, result.length);
      const middle = pick([[], [int(0, 255)], result.slice(at, at + int(1, 40)), null]);
      const rest = middle ? [...middle, ...result.slice(at + int(0, 3))] : [];
      result = [...result.slice(0, at), ...rest];
    }
    return new Uint8Array(result);
  }
  return { next, int, pick, text, mutate, chance: (share) => next() < share };
}

export const AWKWARD = " \t\"'`\\$#~&;|<>(){}[]*?!%+=@:,.-_/aZ09é東🙂\u00a0";
