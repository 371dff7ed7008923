import type { Random } from "../../upgrade/cel/random-rules.js";

/** An object with a field of every type, each with random bounds, and with more such objects below it. */
export function randomSchema(random: Random, depth = 2) {
  const { pick, next } = random;
  const bound = (keyword: string, ...sizes: number[]) => (next() < 0.85 ? { [keyword]: pick(...sizes) } : {});
  const text = () =>
    next() < 0.15
      ? { type: "string", enum: ["a", pick("é".repeat(12), "longer than ten")], ...(next() < 0.3 && { maxLength: 40 }) }
      : { type: "string", ...bound("maxLength", 0, 7, 63, 253) };
  const list = (items) => ({ type: "array", items, ...bound("maxItems", 0, 3, 16, 50) });
  const map = (values) => ({ type: "object", additionalProperties: values, ...bound("maxProperties", 2, 9) });
  const below = () => randomSchema(random, depth - 1);
  const properties = {
    s: text(),
    t: text(),
    namespace: text(),
    "x-y": text(),
    i: { type: "integer", ...(next() < 0.5 && { default: 1 }) },
    d: { type: "number" },
    b: { type: "boolean" },
    port: { "x-kubernetes-int-or-string": true, ...bound("maxLength", 8) },
    data: { type: "string", format: "byte", ...bound("maxLength", 90) },
    time: { type: "string", format: pick("date", "date-time") },
    span: { type: "string", format: "duration" },
    words: list(text()),
    ints: list({ type: "integer" }),
    labels: map(text()),
    free: pick<object>(
      { type: "object", additionalProperties: true },
      { "x-kubernetes-preserve-unknown-fields": true },
    ),
    ...(depth > 0 && { o: below(), l: list(below()), m: map(below()) }),
  };
  return { type: "object", properties, required: Object.keys(properties).filter(() => next() < 0.15) };
}

/**
 * Expressions by their type. `$type` is another one, and `@type` a variable that holds such a value in what follows.
 * The first forms of each type, up to the empty one, end the recursion.
 */
const FORMS: Record<string, string[]> = Object.fromEntries(
  Object.entries({
    object: `self; self; oldSelf; self.o;; self.l[0]; self.m[$text]; self.m.k; $objects[$int]; $object.o
      self.?o.value(); ($bool ? self : oldSelf)`,
    objects: `self.l; self.o.l;; $object.l; $objects.filter(@object, $bool); (self.l + oldSelf.l); [$object]
      self.m.map(@text, self.o)`,
    text: `$object.s; $object.t; $object.s; 'a'; 'more than tén letters'; ''; $object.namespace; $object.__namespace__
      $object.x__dash__y;; ($text + $text); $words[$int]; $labels[$text]; $object.labels.k; $text.lowerAscii()
      $text.trim(); $text.substring(1); $text.charAt(0); $text.replace('ab', $text); $text.replace($object.t, 'xyz', 2)
      $words.join(); $words.join($text); $text.find('[a-z]+x'); string($int); string($bytes); string($object.port)
      ($bool ? $text : $text); $maybe.orValue($text); $maybe.value(); strings.quote($text); $words.max()
      '%s is %d'.format([$text, $int]); url($text).getHost(); ('a' + $object.port); string(ip($text))`,
    int: `$object.i; 1; -2;; size($text); $words.size(); size($labels); ($int + $int); ($int * 2); $ints.sum(); $ints[0]
      $text.indexOf($text); $words.indexOf($text); $ints.lastIndexOf(1); int($object.d); int($object.port); $ints.min()
      $object.?i.orValue(0); $object.time.getFullYear(); $object.span.getHours(); cidr($text).prefixLength()
      quantity($text).asInteger(); sign(quantity($text)); ($bool ? $int : 0); semver($text).major(); int($object.span)`,
    bytes: "$object.data; b'abc';; bytes($text); ($bytes + $bytes)",
    words: `$object.words; $object.words; ['a', 'bb'];; [$text, $text]; [?$maybe]; $text.split(','); $text.split(',', 3)
      $text.split(',', -1); $text.findAll('a+'); ($words + $words); $words.filter(@text, $bool); $words.map(@text, $text)
      $objects.map(@object, $bool, $text); $labels.map(@text, $text); ($bool ? $words : []); $object.?words.orValue([])
      $words.transformList(@int, @text, $text); optional.unwrap([$maybe])`,
    ints: "$object.ints; [1, 2];; $words.map(@text, $int); $ints.filter(@int, $bool); [$int]",
    labels: `$object.labels; {'a': 'b'};; {$text: $text}; {?'k': $maybe}; $labels.transformMap(@text, @text, $bool, $text)
      $labels.transformMapEntry(@text, @text, {$text: $text})`,
    maybe: `$object.?s; optional.none();; optional.of($text); $labels[?$text]; $words[?0]; $maybe.or($maybe); self.?o.t
      $maybe.optMap(@text, $text); self.?o.optFlatMap(@object, $maybe); $words.first(); self.?labels['k']`,
    bool: `$object.b; has($object.s); $text == $text; $int < $int; $text.contains($text);; ($bool && $bool); !($bool)
      ($bool || $bool); !!($bool); ($bool ? $bool : $bool); ($bool) == ($bool); $text != $text; $text <= $text; $int == $int
      $int > $object.d; $bytes == $bytes; $bytes < $bytes; $words == $words; $labels != $labels; $object == $object
      $maybe == $maybe; $object.?i == $object.?i; $object.?i.optMap(@int, $int) == self.?i; $maybe.hasValue()
      $text in $words; $text in $labels; $int in $ints; has($object.labels.k); has($object.free); $object != null
      $text.startsWith($text); $text.endsWith('x'); $text.matches('^[a-z]+$'); $text.matches($object.t); matches($text, 'a')
      $words.all(@text, $bool); $words.exists(@text, $bool); $ints.exists_one(@int, $bool); $labels.all(@text, $bool)
      $objects.all(@object, $bool); $objects.all(@object, $bool); $objects.exists_one(@object, $bool)
      self.l.all(@object, $bool); self.l.all(@object, $words.all(@text, $bool)); self.l.exists(@object, $bool && $bool)
      self.m.all(@text, @object, $bool); $words.exists(@int, @text, $bool); $words.isSorted(); $ints.isSorted()
      sets.contains($words, $words); sets.equivalent($ints, $ints); sets.intersects($words, ['a'])
      $object.port == $text; $object.port > $int; $object.port < $object.port; type($object.port) == string
      size($object.port + $object.port) > 1; dyn($text) == $text; dyn($words).all(@text, $bool); $object.port.contains('%')
      $object.time < $object.time + $object.span; $object.span == duration('1s'); $object.time != $object.time
      isURL($text); url($text) == url($text); isIP($text); ip($text) == ip($text); ip.isCanonical($text); isCIDR($text)
      cidr($text).containsIP($text); cidr($text).containsCIDR(cidr($text).masked()); cidr($text).ip().isLoopback()
      isQuantity($text); quantity($text) == quantity('1'); quantity($text) != quantity('1'); isSemver($text, true)
      quantity($text).add(1).isLessThan(quantity('1')); format.dns1123Label().validate($text).hasValue()
      format.named($text).value() == format.uuid(); semver($text) == semver('1.0.0')`,
    stray: "null; 1.5; 1u; $object.port; $object.span; $object.time; $object.missing; [];; $stray",
  }).map(([type, forms]) => [type, forms.split(/[;\n]/).map((form) => form.trim())]),
);

/** `slips` is the chance that an operand is of any type at all. */
export function randomExpression(random: Random, wanted: string, depth: number, slips: number, scope = []): string {
  const type = random.next() < slips ? random.pick(...Object.keys(FORMS)) : wanted;
  const variables = scope.filter((variable) => variable.type === type);
  if (variables.length > 0 && random.next() < 0.7) return random.pick(...variables).name;
  const end = FORMS[type].indexOf("");
  const isLeaf = depth <= 0 || (type !== "bool" && random.next() < 0.5);
  const inner = [...scope];
  return random
    .pick(...(isLeaf ? FORMS[type].slice(0, end) : FORMS[type].slice(end + 1)))
    .replace(/([$@])([a-z]+)/g, (_, mark, of) => {
      if (mark === "$") return randomExpression(random, of, depth - 1, slips, inner);
      inner.push({ name: `v${inner.length}`, type: of });
      return inner.at(-1).name;
    });
}
