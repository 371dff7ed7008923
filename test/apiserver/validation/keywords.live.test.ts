import { expect, it } from "vitest";
import { validateSchema } from "../../../src/apiserver/validation/schema.js";
import { schemaFromJson } from "../../../src/schema/from-json-schema.js";
import { crdWith } from "../../differential/random-crd.js";
import { untilCrdsServed } from "../../support/crds.js";
import { describeLive } from "../../support/live.js";

const FORMATS =
  `bsonobjectid byte cidr creditcard date date-time datetime duration email hexcolor hostname ipv4 ipv6 isbn isbn10
  isbn13 k8s-long-name k8s-short-name mac password rgbcolor ssn uri uuid uuid3 uuid4 uuid5 int32 made-up`.split(/\s+/);

const TEXTS = [
  ...[
    "",
    " ",
    "a",
    "A",
    "a-b",
    "ab-c",
    "a.b",
    "a.bc",
    "a.1c",
    "-a.bc",
    "é.fr",
    "a..bc",
    "a".repeat(64),
    "😀😀",
    "a\n",
    "a b",
  ],
  ...[
    "507f1f77bcf86cd799439011",
    "YQ==",
    "YQ=",
    "YWJj",
    "YW-j",
    "#fff",
    "ffffff",
    "#ffff",
    "rgb(0, 10,255)",
    "rgb(01,1,256)",
  ],
  ...[
    "192.0.2.1",
    "192.0.02.1",
    "192.0.2.256",
    "::",
    "::1",
    "1::2::3",
    "::ffff:192.0.2.1",
    "1:2:3:4:5:6:7::",
    "00001::",
    "fe80::1%eth0",
  ],
  ...[
    "192.0.2.0/24",
    "192.0.2.0/33",
    "192.0.02.0/024",
    "2001:db8::/128",
    "2001:db8::/129",
    "00:11:22:33:44:55",
    "0011.2233.4455",
    "00:11-22:33:44:55",
  ],
  ...[
    "2024-02-29",
    "2023-02-29",
    "0000-01-01",
    "2024-1-2",
    "2024-01-02T03:04:05Z",
    "2024-01-02t03:04:05.1+99:00",
    "2024-01-02T24:00:00Z",
    "2024-01-02T03:04:05",
  ],
  ...["0", "1", "1h30m", "-1.5s", ".5ms", "3 days", "1 parsec", "1y", "1hx", "in 2 WK", "1μs"],
  ...["a@b", "a.b@example.com", "a..b@c", "A B <a@b.c>", "a@b (c)", '"a b"@c', "a@", "<a@b>", "a@b, c@d"],
  ...[
    "/a",
    "//a b",
    "*",
    "a:b",
    "http://",
    "https://u:p@example.com:80/a?b#c",
    "http://a b/",
    "http://a:b/",
    "http://[::1]:1/",
    "/%zz",
    "/a?%zz",
    "1a://b",
    "http://a#b",
  ],
  ...[
    "0321751043",
    "978-0321751041",
    "0321751044",
    "4111 1111 1111 1111",
    "4111111111111112",
    "378282246310005",
    "123-45-6789",
    "123456789",
  ],
  ...[
    "a8098c1a-f86e-11da-bd1a-00112444be1e",
    "A8098C1AF86E41DABD1A00112444BE1E",
    "bcd02e22-68f0-3046-a512-327cca9def8f",
    "886313e1-3b8a-5372-7b90-0c9aee199e5d",
  ],
];
const OTHERS = [
  0,
  1,
  2,
  3,
  -3,
  0.3,
  0.5,
  0.7,
  1.5,
  2.5,
  -0.3,
  4.35,
  2 ** 31,
  9007199254740993n,
  1e19,
  true,
  [],
  ["a"],
  {},
];

const SCHEMAS = [
  ...FORMATS.map((format) => ({ type: "string", format })),
  ...["^[[:alpha:]]+$", "^a$", String.raw`(?i)^\pL+\z`, String.raw`\d{2}`].map((pattern) => ({
    type: "string",
    pattern,
  })),
  { type: "string", minLength: 2, maxLength: 2 },
  ...["integer", "number"].flatMap((type) =>
    [
      {},
      { format: "int32" },
      { minimum: 1.5 },
      { maximum: 2.5, exclusiveMaximum: true },
      { minimum: 1, exclusiveMinimum: true },
      { maximum: -2.5 },
      { multipleOf: 0.1 },
      { multipleOf: 0.01 },
      { multipleOf: 1.5 },
      { multipleOf: 3 },
      { enum: [1, 3] },
    ].map((keywords) => ({ type, ...keywords })),
  ),
  { "x-kubernetes-int-or-string": true, pattern: "^a", minimum: 2 },
  { type: "string", not: { enum: ["a"] }, oneOf: [{ maxLength: 1 }, { pattern: "a" }] },
];

describeLive("schema keywords on a real server", (plane) => {
  it("accept and refuse the same values as the model", async () => {
    const properties = Object.fromEntries(SCHEMAS.map((schema, index) => [`field${index}`, schema]));
    const crd = crdWith("keywords.example.com", { type: "object", properties });
    expect((await plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd)).status).toBe(
      201,
    );
    const create = (fields) =>
      plane.request("POST", "/apis/keywords.example.com/v1/namespaces/default/widgets?dryRun=All", {
        apiVersion: "keywords.example.com/v1",
        kind: "Widget",
        metadata: { name: "a" },
        ...fields,
      });
    await untilCrdsServed(plane);
    expect((await create({})).status).toBe(201);

    const disagreements = [];
    for (const value of [...TEXTS, ...OTHERS]) {
      const { body } = await create(Object.fromEntries(Object.keys(properties).map((name) => [name, value])));
      const refused = new Set(body.message.match(/field\d+/g));
      for (const [name, schema] of Object.entries(properties)) {
        const predicted = validateSchema(value, schemaFromJson(schema)).length > 0;
        if (predicted !== refused.has(name))
          disagreements.push(`${JSON.stringify(schema)} ${predicted ? "accepts" : "refuses"} ${typeof value} ${value}`);
      }
    }
    expect(disagreements).toEqual([]);
  });
});
