import fc from "fast-check";

const PIECES = [
  ...String.raw`a y no ~ null 1 0 _ . e - --- ... : # , ? [ ] { } " ' \ / * & ! | > % @ << = 0x 12:30 2001-12-14 é 😀 __proto__`.split(
    " ",
  ),
  ..." \n\n\t\r\0\u001b\u007f\u0085\u00a0\u2028\u202e\ufeff\u{e0041}",
];

const text = fc.oneof(
  { weight: 100, arbitrary: fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join("")) },
  { weight: 1, arbitrary: fc.constant("k".repeat(1100)) },
);

/** JSON values whose strings and keys are hard to write as YAML. */
export const awkwardJson = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.constantFrom(null, true, false, 0, -1, 1.5, 1e-7, 1e21, 2n ** 63n - 1n, -(2n ** 53n) - 1n),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
  ),
})).value;
