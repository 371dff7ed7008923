/** What is known of the strings that have an enforced format. */
export interface FormatLanguage {
  readonly samples: readonly string[];
  /** Every string that matches this has the format. */
  readonly inner: string;
  /** Every string that has the format matches this. */
  readonly outer: string;
  /** Formats that each of its strings has too, where the patterns cannot show it. */
  readonly implies?: readonly string[];
}

const HEX = "[0-9a-fA-F]";
const BASE64 = "[A-Za-z0-9+/]";
const BYTE = String.raw`(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const IPV4 = String.raw`${BYTE}(\.${BYTE}){3}`;
const DATE = String.raw`[12]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])`;
const TIME = String.raw`([01]\d|2[0-3]):[0-5]\d:[0-5]\d`;
const HOST = String.raw`([a-z0-9]{1,20}\.){1,3}[a-z]{2,20}`;

function exactly(pattern: string, ...samples: string[]): FormatLanguage {
  return { samples, inner: pattern, outer: pattern };
}

function uuid(version: string, variant: string, ...versions: number[]): FormatLanguage {
  const pattern = `^${HEX}{8}-?${HEX}{4}-?${version}${HEX}{3}-?${variant}${HEX}{3}-?${HEX}{12}$`;
  return exactly(pattern, ...versions.map((digit) => `123e4567-e89b-${digit}2d3-a456-426614174000`));
}

/** For a format with a check digit, which no small pattern describes. */
function checked(outer: string, samples: readonly string[], ...implies: string[]): FormatLanguage {
  return { samples, inner: `^(${samples.join("|")})$`, outer, implies };
}

const ISBN10 = ["0306406152", "0-306-40615-2", "080442957X"];
const ISBN13 = ["9780306406157", "978-0-306-40615-7"];

/** By the names that `enforcedFormat` gives. */
export const FORMAT_LANGUAGES: Readonly<Record<string, FormatLanguage>> = {
  bsonobjectid: exactly(`^${HEX}{24}$`, "507f1f77bcf86cd799439011"),
  byte: exactly(`^(${BASE64}{4})*(${BASE64}{4}|${BASE64}{2}==|${BASE64}{3}=)$`, "ZXhhbXBsZQ==", "YWJj"),
  cidr: {
    samples: ["192.0.2.0/24", "2001:db8::/32"],
    inner: String.raw`^${IPV4}/([12]?\d|3[0-2])$`,
    outer: String.raw`^[0-9a-fA-F:.]{2,}/\d+$`,
  },
  creditcard: checked(String.raw`^(\D*\d){13,16}\D*$`, ["4111111111111111", "4111 1111 1111 1111", "378282246310005"]),
  date: { samples: ["2024-01-02"], inner: `^${DATE}$`, outer: String.raw`^\d{4}-[01]\d-[0-3]\d$` },
  datetime: {
    samples: ["2024-01-02T03:04:05Z", "2024-01-02T03:04:05+02:00", "2024-01-02T03:04:05.678Z"],
    inner: String.raw`^${DATE}T${TIME}(\.\d+)?(Z|[+-]\d\d:\d\d)$`,
    outer: String.raw`^\d{4}-[01]\d-[0-3]\d[tT]${TIME}[\s\S]`,
  },
  duration: {
    samples: ["1h", "30s", "1h30m", "1.5h", "1d", "2 days", "0"],
    inner: String.raw`^(\d+(\.\d+)?(ns|us|ms|s|m|h))+$`,
    outer: String.raw`\d`,
  },
  email: {
    samples: ["user@example.com", "User <user@example.com>", "a@b"],
    inner: String.raw`^[\w+-]+(\.[\w+-]+)*@[\w-]+(\.[\w-]+)*$`,
    outer: String.raw`[\s\S]@[\s\S]`,
  },
  hexcolor: exactly(`^#?(${HEX}{3}){1,2}$`, "#336699", "fff"),
  hostname: {
    samples: [
      "example.com",
      "example",
      "Example.com",
      "my-host.example.com",
      `${"a".repeat(63)}.`.repeat(3) + "a".repeat(63),
    ],
    inner: `^([a-zA-Z0-9]{1,63}|${HOST})$`,
    outer: String.raw`^[^\x00-\x20/:@]{1,255}$`,
  },
  ipv4: {
    samples: ["192.0.2.1", "192.0.2.001", "::ffff:192.0.2.1"],
    inner: `^${IPV4}$`,
    outer: String.raw`^([0-9a-fA-F:]*:)?\d+(\.\d+){3}$`,
  },
  ipv6: {
    samples: ["2001:db8::1", "::1", "::ffff:192.0.2.1", "0000:0000:0000:0000:0000:ffff:192.168.100.100"],
    inner: `^(${HEX}{1,4}(:${HEX}{1,4}){7}|(${HEX}{1,4}:){1,3}(:${HEX}{1,4}){1,3})$`,
    outer: "^[0-9a-fA-F]{0,4}:[0-9a-fA-F:.]{1,40}$",
  },
  isbn: checked(String.raw`^(\D*\d){9,13}\D*$`, [...ISBN10, ...ISBN13]),
  isbn10: checked(String.raw`^(\D*\d){9,10}\D*$`, ISBN10, "isbn"),
  isbn13: checked(String.raw`^(\D*\d){13}\D*$`, ISBN13, "isbn"),
  mac: exactly(
    `^(${[":", "-"].flatMap((mark) => [5, 7, 19].map((count) => `${HEX}{2}(${mark}${HEX}{2}){${count}}`)).join("|")}|${[2, 3, 9].map((count) => String.raw`${HEX}{4}(\.${HEX}{4}){${count}}`).join("|")})$`,
    "00:00:5e:00:53:01",
  ),
  rgbcolor: {
    samples: ["rgb(51,102,153)"],
    inner: String.raw`^rgb\( *${BYTE}(, *${BYTE}){2}\)$`,
    outer: String.raw`^rgb\([^,]+,[^,]+,[^,]+\)$`,
  },
  ssn: exactly(String.raw`^\d{3}[- ]\d{2}[- ]\d{4}$`, "123-45-6789"),
  uri: {
    samples: ["https://example.com", "http://example.com/path", "/path", "urn:example", "https://example.com/?a=b c"],
    inner: String.raw`^([a-z]+://[a-z0-9.-]+(:\d+)?(/[\w./-]*)?|/[\w./-]*)$`,
    outer: String.raw`^(\*$|/|[a-zA-Z][a-zA-Z0-9+.-]*:)`,
  },
  uuid: uuid(HEX, HEX, 4, 1),
  uuid3: uuid("3", HEX, 3),
  uuid4: uuid("4", "[89abAB]", 4),
  uuid5: uuid("5", "[89abAB]", 5),
};
