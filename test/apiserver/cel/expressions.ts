const text = { type: "string", maxLength: 64 };
const integer = { type: "integer" };
const list = (items, more = {}) => ({ type: "array", maxItems: 8, items, ...more });
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const set = list(text, { "x-kubernetes-list-type": "set" });
const keyed = list(object({ k: text, v: integer }, { required: ["k"] }), {
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": ["k"],
});
const loose = { "x-kubernetes-preserve-unknown-fields": true };

/** Each field's schema, and its value if it has one. */
const FIELDS = {
  i: [integer, 3],
  zero: [integer, 0],
  big: [integer, 9223372036854775807n],
  d: [{ type: "number" }, 2],
  b: [{ type: "boolean" }, true],
  s: [text, "héllo 🙂 wörld"],
  empty: [text, ""],
  none: [text],
  nil: [{ ...text, nullable: true }, null],
  port: [{ "x-kubernetes-int-or-string": true, maxLength: 8 }, 80],
  share: [{ "x-kubernetes-int-or-string": true, maxLength: 8 }, "50%"],
  date: [{ ...text, format: "date" }, "2024-02-29"],
  time: [{ ...text, format: "date-time" }, "2024-03-01T01:02:03.5+02:00"],
  span: [{ ...text, format: "duration" }, "1h30m"],
  days: [{ ...text, format: "duration" }, "2 days"],
  data: [{ ...text, format: "byte" }, "aGk="],
  slashed: [{ ...text, format: "byte" }, "//8="],
  "a-b.c/d__e": [integer, 1],
  namespace: [text, "n"],
  if: [integer, 1],
  ints: [list(integer), [1, 2, 2, 5]],
  noInts: [list(integer), []],
  noDoubles: [list({ type: "number" }), []],
  holes: [list({ ...text, nullable: true }), ["a", null]],
  words: [list(text), ["b", "a"]],
  set: [set, ["a", "b"]],
  sets: [
    list(set),
    [
      ["a", "b"],
      ["b", "a"],
      ["c", "b"],
    ],
  ],
  keyed: [
    list(keyed),
    [
      [{ k: "a", v: 1 }, { k: "b" }],
      [{ k: "b" }, { k: "a", v: 1 }],
      [{ k: "c" }, { k: "a", v: 2 }],
    ],
  ],
  map: [
    { type: "object", maxProperties: 4, additionalProperties: integer },
    { a: 1, "x-y": 2 },
  ],
  nulls: [{ type: "object", maxProperties: 4, additionalProperties: { ...text, nullable: true } }, { a: null }],
  inner: [object({ a: integer, deep: object({ z: integer }) }), { a: 1 }],
  gone: [object({ a: integer })],
  pairs: [
    list(object({ "a-b": integer, n: { ...integer, nullable: true } })),
    [{ "a-b": 1 }, { "a-b": 1 }, { "a-b": 2 }, { n: null }, { n: null }, {}],
  ],
  free: [list(object({ a: integer }, loose)), [{ a: 1, x: 1 }, { a: 1, x: 2 }, { a: 1, y: 1 }, { a: 1 }]],
  pod: [
    { type: "object", "x-kubernetes-embedded-resource": true, ...loose },
    { apiVersion: "v1", kind: "Pod", metadata: { name: "p" } },
  ],
};

export const SCHEMA = object(Object.fromEntries(Object.entries(FIELDS).map(([name, [schema]]) => [name, schema])));
export const VALUE = Object.fromEntries(
  Object.entries(FIELDS).flatMap(([name, field]) => (field.length > 1 ? [[name, field[1]]] : [])),
);

const lines = (table: string) => table.trim().split(/\n+/);

const HOLDS = String.raw`
self.i / 2 == 1 && -7 / 2 == -3 && -7 % 2 == -1 && self.d / 4.0 == 0.5
type(self.d) == double && type(self.i) == int && type(self.ints) == list && type(self.map) == map
self.i > 2.5 && self.d < 3 && 2u < self.i && dyn(self.d) == 2 && 0x10 == 16 && 1e2 == 100.0
self.big == 9223372036854775807 && -9223372036854775808 < self.i
uint(self.i) + 1u == 4u && int(2.9) == 2 && int(-2.9) == -2 && double('1.5') == 1.5 && int('-12') == -12
self.d / 0.0 > 1e308 && bool('true') && !!self.b && string(self.b) == 'true'
string(self.d) == '2' && string(self.d / 8.0) == '0.25'
string(self.d * 1e6) == '2e+06' && string(self.d * 1e-5) == '2e-05' && string(self.d * 1e5) == '200000'
self.none == 'a' || true
!(self.none == 'a' && false)
(self.b ? 1 : self.gone.a) == 1
type(self.port) == int && self.port == 80 && type(self.share) == string && self.share.endsWith('%')
self.port != 'a' && self.share != 50
!has(self.none) && !has(self.nil) && has(self.empty) && has(self.inner.a) && has(self.map.a) && !has(self.map.z)
self.a__dash__b__dot__c__slash__d__underscores__e == 1 && self.__namespace__ == 'n' && self.__if__ == 1
self.namespace == 'n' && has(self.namespace)
self.if == 1
self . ints . size ( ) == 4 && self.ints.all(trueish, trueish > 0) && [1, 2,].size() == 2 && .5 < 1.0
self.pod.kind == 'Pod' && self.pod.apiVersion == 'v1' && self.pod.metadata.name == 'p' && !has(self.pod.metadata.generateName)
self.map['x-y'] == 2 && 'x-y' in self.map && !('z' in self.map) && size(self.map) == 2
self.map == {'x-y': 2, 'a': 1} && {'x-y': 2, 'a': 1} == self.map && self.map != {'a': 1}
'a' in self.nulls && type(self.nulls.a) == null_type && type(self.holes[1]) == null_type
self.sets[0] == self.sets[1] && self.sets[0] != self.sets[2] && self.set == ['b', 'a']
['b', 'a'] != self.set && self.words != ['a', 'b']
size(self.sets[0] + self.sets[2]) == 3 && (self.sets[0] + self.sets[2])[2] == 'c' && size(self.words + self.words) == 4
self.keyed[0] == self.keyed[1] && self.keyed[0] != self.keyed[2]
(self.keyed[0] + self.keyed[2]).map(x, x.k) == ['a', 'b', 'c'] && (self.keyed[0] + self.keyed[2])[0].v == 2
self.pairs[0] == self.pairs[1]
self.pairs[0] != self.pairs[2]
self.pairs[3] == self.pairs[4]
self.pairs[3] != self.pairs[5]
self.free[0] != self.free[1] && self.free[0] != self.free[3]
self.free[0] == self.free[2]
self.ints.all(x, x > 0) && self.ints.exists(x, x == 5) && !self.ints.exists_one(x, x == 2)
self.ints.filter(x, x > 1).map(x, x * 2) == [4, 4, 10] && self.ints.map(x, x > 2, x + 1) == [6]
self.map.all(k, self.map[k] > 0) && self.noInts.all(x, false)
self.ints.exists(x, 1 / (x - 1) == 1) && !self.ints.all(x, 1 / (x - 1) == 7)
self.ints.all(i, v, v >= i) && self.map.exists(k, v, k == 'a' && v == 1) && self.ints.existsOne(i, v, i == v)
self.ints.transformList(i, v, i + v) == [1, 3, 4, 8] && self.ints.transformList(i, v, i > 2, v) == [5]
self.map.transformMap(k, v, v + 1) == {'a': 2, 'x-y': 3} && self.map.transformMapEntry(k, v, {v: k}) == {1: 'a', 2: 'x-y'}
self.?none.orValue('x') == 'x' && self.?i.value() == 3 && !self.?nil.hasValue()
self.?gone.a.orValue(7) == 7 && self.?inner.deep.z.orValue(7) == 7 && self.inner.?a == optional.of(1)
!has(self.?gone.a) && has(self.?inner.a) && !has(self.?inner.deep.z)
self.map[?'z'].or(self.map[?'a']).value() == 1 && !self.ints[?9].hasValue() && self.ints[?0].hasValue()
[?self.?none, ?self.?empty, 'a'] == ['', 'a'] && {?'a': self.?i, ?'b': self.?gone.a} == {'a': 3}
self.?i.optMap(x, x + 1) == optional.of(4) && self.?gone.optFlatMap(x, x.?a) == optional.none()
self.?i.orValue(self.gone.a) == 3
!optional.ofNonZeroValue(self.empty).hasValue() && optional.ofNonZeroValue(self.i).hasValue() && !optional.ofNonZeroValue([]).hasValue()
optional.ofNonZeroValue(self.noInts).hasValue()
self.ints.first().value() == 1 && self.ints.last().value() == 5 && !self.noInts.first().hasValue()
optional.unwrap([self.?none, self.?empty]) == [''] && [self.?i].unwrapOpt() == [3]
'.?a [?' + r'\.?' + """.?'""" == ".\x3fa [\u003f\\.\077.?'" // a comment's .?x
self.s.size() == 13 && size(bytes(self.s)) == 18 && self.s.charAt(6) == '🙂' && self.s.charAt(13) == ''
self.s.indexOf('w') == 8 && self.s.indexOf('l', 4) == 11 && self.s.lastIndexOf('l') == 11 && self.s.lastIndexOf('l', 10) == 3
self.s.indexOf('') == 0 && self.s.lastIndexOf('') == 13 && self.empty.indexOf('a') == -1 && self.empty.lastIndexOf('a') == -1
self.s.indexOf('l', 13) == -1 && self.s.indexOf('l', 99) == -1 && self.s.lastIndexOf('l', 99) == -1
self.s.indexOf('', 99) == 99
self.s.substring(6, 7) == '🙂' && self.s.substring(13) == '' && self.s.upperAscii() == 'HéLLO 🙂 WöRLD' && 'ÉA'.lowerAscii() == 'Éa'
'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'a,b'.split(',', 0) == [] && self.empty.split(',') == [''] && 'a🙂'.split('') == ['a', '🙂']
'aaa'.replace('a', '$&', 2) == '$&$&a' && 'ab'.replace('', '-') == '-a-b-' && 'ab'.replace('', '-', 2) == '-a-b' && 'a'.replace('a', 'b', 0) == 'a'
' \t\u0085a b\n'.trim() == 'a b' && '\ufeffa'.trim() != 'a' && self.words.join('-') == 'b-a'
'\uffff' < '🙂' && 'a' < 'ab' && b'a' < b'b' && false < true && string(b'\xc3\xa9') == 'é'
'%s has %d%% %x %b'.format([self.share, self.i, 255, 5]) == '50% has 3% ff 101' && strings.quote('a"\n') == '"a\\"\\n"'
self.s.matches('^h\\pL+') && matches(self.s, '(?i)WÖRLD$') && !'a\n'.matches('^a$')
'a12b345'.find('[0-9]+') == '12' && 'a'.find('[0-9]') == '' && 'a12b345'.findAll('[0-9]+') == ['12', '345'] && 'a1b2'.findAll('[0-9]', 1) == ['1']
'baac'.findAll('a*') == ['', 'aa', '']
self.ints.isSorted() && !self.words.isSorted() && self.ints.sum() == 10 && self.ints.min() == 1 && self.words.max() == 'b'
self.noInts.sum() == 0 && self.noDoubles.sum() == 0.0 && [self.span, self.span].sum() == duration('3h')
self.noDoubles.sum() + 1.5 == 1.5
self.ints.indexOf(2) == 1 && self.ints.lastIndexOf(2) == 2 && self.ints.indexOf(9) == -1 && 5 in self.ints
sets.contains(self.ints, [5, 1]) && sets.equivalent(self.ints, [5, 2, 1]) && !sets.intersects(self.ints, [7])
self.span == duration('90m') && self.days == duration('48h') && self.span.getMinutes() == 90 && string(self.span) == '5400s'
duration('1.5s').getMilliseconds() == 1500 && duration('-1.5h') < duration('0') && string(duration('1ms')) == '0.001s'
int(self.span) == 5400000000000
self.date == timestamp('2024-02-29T00:00:00Z') && self.time - self.date == duration('23h2m3.5s') && self.date + self.days > self.time
self.time.getHours() == 23 && self.time.getDate() == 29 && self.time.getHours('+02:00') == 1 && self.time.getMilliseconds() == 500
self.date.getDayOfYear() == 59 && self.date.getDayOfWeek() == 4 && self.date.getMonth() == 1 && self.date.getDayOfMonth() == 28
int(self.date) == 1709164800 && timestamp(1709164800) == self.date && string(self.date) == '2024-02-29T00:00:00Z'
string(self.time) == '2024-03-01T01:02:03.5+02:00'
self.data == b'hi' && size(self.data) == 2
quantity('1Gi') == quantity('1024Mi') && quantity('1').isGreaterThan(quantity('999m')) && quantity('1k').compareTo(quantity('1Ki')) == -1
isQuantity('1e3') && !isQuantity('1 ') && !isQuantity('') && !isQuantity('1K') && isQuantity('.5')
quantity('50k').asInteger() == 50000 && quantity('1.5k').isInteger() && quantity('1Gi').isInteger()
!quantity('1000m').isInteger() && !quantity('1.0').isInteger() && !quantity('1.5Gi').isInteger() && !quantity('10E').isInteger() && !quantity('1Pi').isInteger()
quantity('50k').add(20).sub(quantity('100k')).sub(-50000).asInteger() == 20 && !quantity('500m').add(quantity('500m')).isInteger()
quantity('1.5').asApproximateFloat() == 1.5 && quantity('1.5Gi').asApproximateFloat() == 1610612736.0 && sign(quantity('-1')) == -1
isURL('https://example.com') && isURL('/a') && !isURL('example.com') && !isURL('https://a:b') && !isURL(self.empty)
url('HTTPS://u:p@example.com:80/a').getScheme() == 'https' && url('https://u:p@example.com:80/a').getHost() == 'example.com:80'
url('https://[::1]:80/').getHostname() == '::1' && url('https://[::1]:80/').getPort() == '80' && url('https://[::1]/').getPort() == '' && url('/a').getHost() == ''
url('https://a/b c/é!').getEscapedPath() == '/b%20c/%C3%A9%21' && url('https://a/b%2fc!?d#e').getEscapedPath() == '/b%2fc!' && url('mailto:a@b').getEscapedPath() == ''
url('/?a=1&a=b+c%21&d&e;f=1#g').getQuery() == {'a': ['1', 'b c!'], 'd': ['']} && url('/a') == url('/a')
url('/a b') == url('/a%20b') && url('/a#') == url('/a') && url('/a?b') != url('/a?c')
isIP('10.0.0.1') && isIP('::1') && !isIP('010.0.0.1') && !isIP('::ffff:1.2.3.4') && !isIP('fe80::1%eth0')
ip('::1').family() == 6 && ip('127.1.0.1').isLoopback() && ip('::').isUnspecified() && ip('fe80::1').isLinkLocalUnicast()
ip('224.0.0.9').isLinkLocalMulticast() && ip('ff12::1').isLinkLocalMulticast() && ip('10.0.0.1').isGlobalUnicast() && !ip('255.255.255.255').isGlobalUnicast()
ip.isCanonical('2001:db8::1') && !ip.isCanonical('2001:DB8::1') && string(ip('1:0:0:2:0:0:0:3')) == '1:0:0:2::3' && string(ip('0:0:0:0:0:0:0:0')) == '::'
isCIDR('10.0.0.1/8') && !isCIDR('10.0.0.0/33') && !isCIDR('10.0.0.0/08') && cidr('10.0.0.1/8').ip() == ip('10.0.0.1')
cidr('10.0.0.0/9').containsIP('10.127.0.1') && !cidr('10.0.0.0/9').containsIP(ip('10.128.0.1')) && !cidr('::/0').containsIP('1.1.1.1')
cidr('10.0.0.0/8').containsCIDR('10.1.0.0/16') && !cidr('10.0.0.0/16').containsCIDR(cidr('10.0.0.0/8'))
string(cidr('10.1.2.3/12').masked()) == '10.0.0.0/12' && cidr('::1/64').prefixLength() == 64  && !(cidr('10.0.0.1/8') == cidr('10.0.0.0/8'))
!format.dns1123Label().validate('a-1').hasValue() && format.dns1123Label().validate('a.b').hasValue() && format.dns1035Label().validate('1a').hasValue()
!format.dns1123SubdomainPrefix().validate('a.b-').hasValue() && !format.dns1123LabelPrefix().validate('a_-').hasValue() && format.dns1035LabelPrefix().validate('-').hasValue()
!format.qualifiedName().validate('a.b/C').hasValue() && !format.labelValue().validate('').hasValue() && format.uri().validate('a').hasValue()
format.uuid().validate('a').hasValue() && !format.byte().validate('aGk=').hasValue() && format.date().validate('2023-02-29').hasValue()
!format.named('datetime').value().validate('2024-01-01T00:00:00Z').hasValue() && !format.named('other').hasValue()
isSemver('1.2.3-a.1+b') && !isSemver('v1.2.3') && !isSemver('1.2') && !isSemver('1.2.3-01') && isSemver('v01.2', true) && !isSemver('1.2-a', true)
semver('1.2.3').major() == 1 && semver('1.2.3').minor() == 2 && semver('v1', true).patch() == 0 && semver('1.0.0+a') == semver('1.0.0+b')
semver('1.0.0-a').isLessThan(semver('1.0.0')) && semver('1.0.0-a.10').isGreaterThan(semver('1.0.0-a.9')) && semver('1.0.0-9').compareTo(semver('1.0.0-a')) == -1
`;

const FAILS = `
self.i > 3
has(self.none) && self.none == 'a'
self.none == 'a' && false
self.ints.all(x, x < 5)
self.?none.hasValue()
self.d / 0.0 - self.d / 0.0 == self.d / 0.0 - self.d / 0.0
`;

const ERRORS = `
self.none == 'a'
self.nil == 'a'
has(self.gone.a)
self.gone.?a.hasValue()
self.none == 'a' && true
self.none == 'a' ? true : true
self.big + 1 > 0
self.i / self.zero == 0
uint(-self.i) == 0u
int(self.s) == 0
int(self.d * 1e30) == 0
self.ints[4] == 0
self.ints[-self.i] == 0
self.map['z'] == 0
self.share > 5
self.port.startsWith('8')
self.?none.value() == ''
self.ints.exists_one(x, 1 / (x - 5) == -1)
self.ints.all(x, 1 / (x - 1) >= 0)
self.ints.transformMapEntry(i, v, {v: i}).size() > 0
self.noInts.min() == 0
self.s.substring(14) == ''
self.s.substring(3, 2) == ''
self.s.charAt(-1) == ''
self.s.indexOf('l', -1) == 0
self.s.matches(self.empty + '(')
size(self.slashed) == 2
has(self.slashed)
duration(self.s) > duration('0s')
timestamp(self.s) > self.date
quantity(self.s) == quantity('1')
quantity('1m').asInteger() == 0
url(self.s).getHost() == ''
ip(self.s).family() == 4
cidr('::/0').containsIP(self.s)
semver(self.s).major() == 1
`;

/** A 1.34 server runs these from a stored CRD, and takes them in a new one only from 1.35 on. */
export const NEWEST = lines(`
self.ints.slice(1, 3) == [2, 2] && self.ints.distinct() == [1, 2, 5] && self.ints.reverse()[0] == 5
self.words.sort() == ['a', 'b'] && self.ints.sortBy(x, -x)[0] == 5 && lists.range(2) == [0, 1] && [[1], [2]].flatten() == [1, 2]
`);

/** Rules on VALUE, each with what the server makes of it. */
export const EXPRESSIONS = Object.entries({ holds: HOLDS, fails: FAILS, error: ERRORS }).flatMap(([result, table]) =>
  lines(table).map((rule) => ({ rule, result })),
);
