export type Random = ReturnType<typeof seeded>;

export function seeded(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const pick = <T>(...choices: T[]): T => choices[Math.floor(next() * choices.length)];
  return { next, pick, one: <T>(...makers: (() => T)[]): T => pick(...makers)() };
}

/** `fields` are the integer fields of `self` and of its list's items. */
function condition(random: Random, fields: string[], subjects: string[], depth: number): string {
  const { pick, one } = random;
  const subject = pick(...subjects);
  const owner = pick("self", ...subjects.filter((name) => name === "oldSelf"));
  const field = () => `${pick(...subjects)}.${pick(...fields)}`;
  const small = () => pick(0, 1, 2);
  const sub = (...more: string[]) => condition(random, fields, [...subjects, ...more, ...more], depth - 1);
  const item = `x${depth}`;
  const number = (): string =>
    one(
      field,
      field,
      field,
      () => `${subject}.?${pick(...fields)}.orValue(${small()})`,
      () => `size(${owner}.${pick("l", "m", "s")})`,
      () => `(${field()} + ${pick(field(), "1")})`,
      () => `${owner}.m['a']`,
      () => `${owner}.l[${pick(0, 1)}].a`,
    );
  const operator = () => pick("<", "<=", "==", "!=", ">", ">=");
  const range = () =>
    one(
      () => `${owner}.l`,
      () => `${owner}.l`,
      () => `${owner}.l.filter(${item}, ${sub(item)})`,
    );
  if (depth <= 0) {
    return one(
      () => `${pick("", "!")}has(${field()})`,
      () => `${pick("", "!")}has(${field()})`,
      () => `${pick("", "!")}has(${owner}.${pick("l", "m", "s")})`,
      () => `${number()} ${operator()} ${small()}`,
      () => `${number()} ${operator()} ${number()}`,
      () => `${owner}.s ${pick("== 'a'", "!= ''", "in ['a', 'bb']", ".startsWith('a')")}`,
      () =>
        pick(
          `${subject} == ${pick(...subjects.filter((name) => (name[0] === "x") === (subject[0] === "x")))}`,
          `'a' in ${owner}.m`,
        ),
    );
  }
  return one(
    () => sub(),
    () => `(${sub()} || ${sub()})`,
    () => `(${sub()} || ${sub()})`,
    () => `(${sub()} && ${sub()})`,
    () => `!(${sub()})`,
    () => `(${sub()} ? ${sub()} : ${pick("true", sub())})`,
    () => `${range()}.${pick("all", "all", "exists", "exists_one")}(${item}, ${sub(item)})`,
    () => `${owner}.l.${pick("filter", "map")}(${item}, ${sub(item)}).size() ${operator()} ${small()}`,
    () => `${owner}.m.${pick("all", "exists")}(k, ${owner}.m[k] ${operator()} ${small()} || k == 'a')`,
    () => `[${sub()}, ${sub()}].${pick("all", "exists", "exists_one")}(b, b)`,
  );
}

/** A small edit, which keeps the meaning often enough to give the prover work. */
function edited({ pick, one, next }: Random, rule: string, other: string): string {
  const swap =
    (pattern: RegExp, ...choices: string[]) =>
    () =>
      rule.replace(pattern, (found) => (next() < 0.5 ? found : pick(...choices)));
  return one(
    () => `${rule} || ${other}`,
    () => `(${other}) ? ${rule} : true`,
    swap(/ (?:[<>]=?|[=!]=) (?=\d)/g, " < ", " <= ", " > ", " >= ", " != "),
    swap(/\b\d\b/g, "0", "1", "2"),
    swap(/ (?:&&|\|\|) /g, " && ", " || "),
    swap(/\.(?:all|exists|exists_one)\(/g, ".all(", ".exists(", ".exists_one("),
    swap(/\.[ab]\b/g, ".a", ".b", ".fresh"),
  );
}

export function randomUpgrade(random: Random) {
  const { pick, next } = random;
  const rules = (...texts: string[]) => ({ "x-kubernetes-validations": texts.map((rule) => ({ rule })) });
  const filling = () =>
    pick({}, {}, {}, { default: 1 }, { default: 2 }, { nullable: true }, { nullable: true, default: 1 });
  const integer = () => ({
    type: "integer",
    ...pick<object>(
      {},
      {},
      { minimum: 1 },
      { maximum: 2 },
      { enum: [1, 2] },
      rules("self > 0"),
      rules("self >= oldSelf"),
    ),
    ...filling(),
  });
  const object = (properties) => ({
    type: "object",
    properties,
    required: Object.keys(properties).filter((name) => next() < (name.match(/[ab]/) ? 0.3 : 0.6)),
    ...pick<object>(
      {},
      {},
      {},
      {},
      { oneOf: [{ required: ["a"] }, { required: ["b"] }] },
      { "x-kubernetes-preserve-unknown-fields": true },
    ),
  });
  const grown = (schema) => {
    const { default: _, nullable, ...a } = schema.properties.a;
    const fresh = { type: "integer", ...filling() };
    return {
      ...schema,
      properties: { ...schema.properties, ...(next() < 0.3 && { a: { ...a, ...filling() } }), fresh },
    };
  };
  const subjects = pick(["self"], ["self"], ["self", "oldSelf"]);
  const old = [1, 2].map(() => condition(random, ["a", "b"], subjects, pick(0, 1, 2)));
  const item = { ...object({ a: integer(), b: integer() }), ...pick({}, {}, rules("!has(self.a) || self.a > 0")) };
  const l = { type: "array", items: item, ...pick<object>({}, { maxItems: 1 }, { minItems: 1 }, { default: [] }) };
  const m = { type: "object", additionalProperties: { type: "integer", ...pick({}, { minimum: 1 }) } };
  const s = { type: "string", ...pick<object>({}, { enum: ["a", "bb"] }, { minLength: 1 }, { maxLength: 1 }) };
  const before = { ...object({ a: integer(), b: integer(), l, m, s }), ...rules(...old.slice(0, pick(1, 1, 2))) };
  const after = grown({ ...before, properties: { ...before.properties, l: { ...l, items: grown(item) } } });
  const other = condition(random, ["a", "b", "fresh"], subjects, pick(0, 1, 2));
  return { before, after, rule: { rule: next() < 0.3 ? other : edited(random, old[0], other) } };
}

/** It has a field that the old schema does not declare only where that schema would keep it. */
export function randomValue({ pick, next }: Random, schema) {
  const generate = (node) => {
    if (node.type === "integer") return pick(-1, 0, 1, 1, 2, 2, 3, ...(node.nullable ? [null] : []));
    if (node.type === "string") return pick("", "a", "a", "b", "bb");
    if (node.type === "array") return Array.from({ length: pick(0, 1, 1, 2, 3) }, () => generate(node.items));
    const fields = node.properties ?? { a: node.additionalProperties, b: node.additionalProperties };
    const kept = node["x-kubernetes-preserve-unknown-fields"] ? { fresh: { type: "integer" } } : {};
    const present = Object.entries({ ...fields, ...kept }).filter(
      ([name]) => next() < (node.required?.includes(name) ? 0.95 : 0.65),
    );
    return Object.fromEntries(present.map(([name, child]) => [name, generate(child)]));
  };
  return generate(schema);
}
