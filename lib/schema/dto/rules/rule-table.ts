import type { JsonSchema } from '../../schema.types.js';
import type { Kind, WireShape } from '../dto.model.js';
import { listValues } from './keywords.js';
import { escapePattern, toPattern } from './to-pattern.js';
import { enumValues, isScalar } from '../type-hints.js';

/* eslint-disable @typescript-eslint/no-explicit-any, @typescript-eslint/no-unsafe-assignment, @typescript-eslint/no-unsafe-argument -- each decorator has its own constraints */
type Constraints = any[];

export interface RuleSpec {
  /** The only kind of value that can pass. */
  kind?: Kind;
  /** The only values that can pass. */
  values?: (constraints: Constraints) => readonly unknown[];
  keywords?: (constraints: Constraints, shape: WireShape) => JsonSchema | undefined;
  /** Part of the stock message. It tells the built-in rule from a custom one of the same name. */
  says?: string;
  /**
   * How much of the rule its kind and keywords state. `exact`: all, so its validator is not run.
   * `named`: enough for a reader, and its validator still decides. Otherwise the description states it.
   */
  stated?: 'exact' | 'named';
  /** Replaces a stock message that does not say what would be accepted. */
  note?: (constraints: Constraints, now: boolean) => string | undefined;
}

type Keywords = NonNullable<RuleSpec['keywords']>;

const exact = (kind: Kind | undefined, says: string, keywords: Keywords = () => ({})): RuleSpec => ({
  kind,
  says,
  keywords,
  stated: 'exact',
});
const named = (kind: Kind, keywords: Keywords): RuleSpec => ({ kind, keywords, stated: 'named' });
const format = (name: string): RuleSpec => named('string', () => ({ format: name }));
const pattern = (source: string): RuleSpec => named('string', () => ({ pattern: source }));
/** A pattern that holds for all that the rule accepts with no locale or options. */
const loosely = (source: string): RuleSpec => ({
  kind: 'string',
  keywords: ([option]) => (option === undefined ? { pattern: source } : undefined),
});
const oneOf = (says: string, values: NonNullable<RuleSpec['values']>): RuleSpec => ({
  ...exact(undefined, says, (constraints) => listing(values(constraints), (list) => ({ enum: list }))),
  values,
  note: (constraints) => `must be one of ${listValues(values(constraints))}`,
});
const noneOf = (says: string, values: NonNullable<RuleSpec['values']>): RuleSpec =>
  exact(undefined, says, (constraints) => listing(values(constraints), (list) => ({ not: { enum: list } })));
const limit = (kind: Kind, says: string, keyword: string): RuleSpec =>
  exact(kind, says, ([value]) => (Number.isFinite(value) ? { [keyword]: value } : undefined));
const dateLimit = (side: string): RuleSpec => ({
  kind: 'date',
  note: ([bound]: (Date | (() => Date))[], now) => {
    const date = typeof bound === 'function' ? now && bound() : bound;
    return `must not be ${side} ${date ? date.toISOString() : 'a date set at the time of the call'}`;
  },
});

function listing(
  values: readonly unknown[],
  toKeywords: (list: unknown[]) => JsonSchema,
): JsonSchema | undefined {
  const list = [...new Set(values)].filter((value) => value !== null && value !== undefined);
  return list.length && list.every(isScalar) ? toKeywords(list) : undefined;
}

const lengths: Keywords = ([min, max]) => ({
  ...(min > 0 && { minLength: min }),
  ...(Number.isFinite(max) && { maxLength: max }),
});
const present: Keywords = (_, { kind }) => (kind === 'any' ? undefined : {});
const asList = ([values]: Constraints): unknown[] => (Array.isArray(values) ? values : []);
const holdsScalars = ({ items }: WireShape): boolean =>
  ['string', 'number', 'integer', 'boolean'].includes(items?.kind ?? '');

const HASH_LENGTHS: Record<string, number> = {
  ...{ md4: 32, md5: 32, sha1: 40, sha256: 64, sha384: 96, sha512: 128, crc32: 8, crc32b: 8 },
  ...{ ripemd128: 32, ripemd160: 40, tiger128: 32, tiger160: 40, tiger192: 48 },
};

/** Rules for which JSON Schema has only `type: string`. */
const OTHER_STRINGS = `isBase64 isBtcAddress isCreditCard isCurrency isDataURI isDecimal isFullWidth isHSL
  isHalfWidth isIBAN isIsbn isISSN isIdentityCard isJson isLatLong isLocale isLowercase isMacAddress isMagnetURI
  isMimeType isMobilePhone isMultibyte isPassportNumber isPhoneNumber isPostalCode isRgbColor isSemVer
  isStrongPassword isSurrogatePair isTaxId isTimeZone isUppercase isUrl isVariableWidth notContains`;

/** Every rule that class-validator ships, by the name in its metadata. */
export const RULES: ReadonlyMap<string, RuleSpec> = new Map(
  Object.entries<RuleSpec>({
    isString: exact('string', 'must be a string'),
    isBoolean: exact('boolean', 'must be a boolean value'),
    isInt: exact('integer', 'must be an integer number'),
    isNumber: {
      ...exact('number', 'must be a number conforming', ([options]: { maxDecimalPlaces?: number }[]) =>
        options?.maxDecimalPlaces === undefined ? {} : undefined,
      ),
      note: ([options]: { maxDecimalPlaces?: number }[]) =>
        options?.maxDecimalPlaces === undefined
          ? 'must be a number'
          : `must be a number with at most ${options.maxDecimalPlaces} decimal places`,
    },
    isDate: exact('date', 'must be a Date instance'),
    isArray: exact('array', 'must be an array'),
    isObject: exact('object', 'must be an object'),
    isInstance: {},

    isDefined: exact(undefined, 'should not be null or undefined', present),
    isNotEmpty: exact(undefined, 'should not be empty', (constraints, shape) =>
      shape.kind === 'string' ? { minLength: 1 } : present(constraints, shape),
    ),
    isEmpty: exact(undefined, 'must be empty', (_, { kind }) =>
      kind === 'string' ? { enum: [''] } : undefined,
    ),
    isEnum: oneOf('must be one of the following values', ([entity]) => enumValues(entity)),
    isIn: oneOf('must be one of the following values', asList),
    equals: oneOf('must be equal to', ([value]) => [value as unknown]),
    isNotIn: noneOf('should not be one of the following values', asList),
    notEquals: noneOf('should not be equal to', ([value]) => [value as unknown]),

    min: limit('number', 'must not be less than', 'minimum'),
    max: limit('number', 'must not be greater than', 'maximum'),
    isPositive: exact('number', 'must be a positive number', () => ({ exclusiveMinimum: 0 })),
    isNegative: exact('number', 'must be a negative number', () => ({ exclusiveMaximum: 0 })),
    // validator.js drops the fraction of the divisor.
    isDivisibleBy: exact('number', 'must be divisible by', ([step]) => ({
      multipleOf: Math.abs(Math.trunc(step)),
    })),
    isLatitude: {
      keywords: (_, { kind }) => (kind === 'number' ? { minimum: -90, maximum: 90 } : undefined),
    },
    isLongitude: {
      keywords: (_, { kind }) => (kind === 'number' ? { minimum: -180, maximum: 180 } : undefined),
    },
    minDate: dateLimit('before'),
    maxDate: dateLimit('after'),

    arrayMinSize: limit('array', 'must contain at least', 'minItems'),
    arrayMaxSize: limit('array', 'must contain no more than', 'maxItems'),
    arrayNotEmpty: exact('array', 'should not be empty', () => ({ minItems: 1 })),
    arrayUnique: {
      ...named('array', ([identifier], shape) =>
        !identifier && holdsScalars(shape) ? { uniqueItems: true } : undefined,
      ),
      says: 'elements must be unique',
      note: () => 'must not hold duplicates',
    },
    arrayContains: {
      kind: 'array',
      note: (constraints) => `must contain ${listValues(asList(constraints))}`,
    },
    arrayNotContains: {
      kind: 'array',
      note: (constraints) => `must not contain ${listValues(asList(constraints))}`,
    },
    isNotEmptyObject: named('object', (_, { dto, union }) =>
      dto || union ? undefined : { minProperties: 1 },
    ),

    maxLength: limit('string', 'must be shorter than or equal to', 'maxLength'),
    // Not exact, since class-validator leaves variation selectors out of a length.
    minLength: { ...named('string', lengths), says: 'must be longer than or equal to' },
    isLength: {
      ...named('string', lengths),
      says: 'than or equal to',
      note: ([min, max]) =>
        `must have ${max === undefined ? `at least ${min}` : `${min} to ${max}`} characters`,
    },
    isByteLength: {
      kind: 'string',
      keywords: ([, max], shape) => lengths([0, max], shape),
      note: ([min, max]) =>
        `must have ${max === undefined ? `at least ${min}` : `${min} to ${max}`} bytes as UTF-8`,
    },
    matches: {
      ...named('string', ([expression]) => {
        const source = toPattern(expression);
        return source === undefined ? undefined : { pattern: source };
      }),
      says: 'regular expression',
    },
    contains: named('string', ([seed]) => ({ pattern: escapePattern(String(seed)) })),

    isEmail: format('email'),
    isFqdn: format('hostname'),
    isRFC3339: format('date-time'),
    isDateString: format('date-time'),
    isIso8601: format('date-time'),
    isUuid: {
      ...named('string', () => ({ format: 'uuid' })),
      note: ([version]) =>
        version && version !== 'all' ? `must be a UUID of version ${version}` : undefined,
    },
    isIp: named('string', ([version]) => (version ? { format: `ipv${version}` } : undefined)),

    isBooleanString: named('string', () => ({ enum: ['true', 'false', '1', '0'] })),
    isHash: named('string', ([name]: string[]) => ({
      pattern: `^[a-fA-F0-9]{${HASH_LENGTHS[name ?? ''] ?? '1,'}}$`,
    })),
    isAscii: pattern('^[\\x00-\\x7F]+$'),
    isBase58: pattern('^[A-HJ-NP-Za-km-z1-9]*$'),
    isEthereumAddress: pattern('^0[xX][0-9a-fA-F]{40}$'),
    IsFirebasePushId: pattern('^[a-zA-Z0-9_-]{20}$'),
    isHexadecimal: pattern('^(0[xXhH])?[0-9a-fA-F]+$'),
    isHexColor: pattern('^#?([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$'),
    isISRC: pattern('^[A-Z]{2}[0-9A-Z]{3}[0-9]{7}$'),
    isMilitaryTime: pattern('^([01][0-9]|2[0-3]):?[0-5][0-9]$'),
    isMongoId: pattern('^[0-9a-fA-F]{24}$'),
    isOctal: pattern('^(0[oO])?[0-7]+$'),
    isAlpha: loosely('^[A-Za-z]+$'),
    isAlphanumeric: loosely('^[0-9A-Za-z]+$'),
    isBase32: loosely('^[A-Z2-7]+=*$'),
    isBIC: loosely('^[A-Za-z]{6}[A-Za-z0-9]{2}([A-Za-z0-9]{3})?$'),
    isEAN: loosely('^([0-9]{8}|[0-9]{13,14})$'),
    isIsin: loosely('^[A-Z]{2}[0-9A-Z]{9}[0-9]$'),
    isISO31661Alpha2: loosely('^[A-Za-z]{2}$'),
    isISO31661Alpha3: loosely('^[A-Za-z]{3}$'),
    isISO31661Numeric: loosely('^[0-9]{3}$'),
    isISO4217CurrencyCode: loosely('^[A-Za-z]{3}$'),
    isISO6391: loosely('^[a-z]{2}$'),
    isJwt: loosely('^[\\w-]*\\.[\\w-]*\\.[\\w-]*$'),
    isNumberString: loosely('^[+-]?([0-9]*\\.)?[0-9]+$'),
    isPort: loosely('^[+-]?[0-9]+$'),
    ...Object.fromEntries(OTHER_STRINGS.split(/\s+/).map((name) => [name, { kind: 'string' }])),
  }),
);
