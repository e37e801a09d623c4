import { types } from 'node:util';
import { isRecord } from '../../protocol/json.js';
import { formatPath } from '../issues.js';
import type { Shape } from '../json-schema/shape.js';
import { type Fields, isPlain, setField } from '../values.js';
import {
  classOf,
  CONVERSIONS,
  type Declared,
  declaredBy,
  dueTransforms,
  planOf,
  readField,
  subtypeOf,
} from './class-plan.js';
import { dereference, isReadable, isSameRow, itemsOf, originOf } from './entities.js';
import type { IsFinal } from './spent-transforms.js';

/**
 * Turns one value into JSON data. Plain data is returned as it is, not copied. With a shape, fields that it
 * leaves out are never read, so an entity's undeclared relations may be cyclic.
 */
export class PlainWriter {
  /** Whether it met what a shape alone does not decide: a union, or a null that may have to go. */
  needsPruning = false;
  /** Three entries for each ancestor: the object, how it is viewed, and its key. */
  private readonly trail: unknown[] = [];

  constructor(private readonly isFinal?: IsFinal) {}

  /** `origin` is the object whose `toJSON()` gave this value, and whose decorators still bind it. */
  write(value: unknown, key: string | number, shape?: Shape, declared?: Declared, origin?: object): unknown {
    const convert = declared && CONVERSIONS.get(declared.type);
    if (convert && value !== null && value !== undefined && !isCollection(value, declared))
      return this.write(convert(value), key);
    if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value;
    if (typeof value === 'number') return Number.isFinite(value) ? value : null;
    if (typeof value !== 'object') return typeof value === 'bigint' ? value.toString() : undefined;

    if (shape === shape?.shapes.anything) shape = undefined;
    if (shape && (shape.objects.length > 1 || shape.arrays.length > 1)) this.needsPruning = true;
    const { trail } = this;
    const view = shape ?? declared?.type;
    for (let index = 0; index < trail.length; index += 3) {
      if (trail[index] === value && trail[index + 1] === view) throw this.cycle(key);
    }
    trail.push(value, view, key);
    const written = this.object(value, key, shape, declared, origin === value ? undefined : origin);
    trail.pop();
    trail.pop();
    trail.pop();
    return written;
  }

  private object(
    value: object,
    key: string | number,
    shape?: Shape,
    declared?: Declared,
    origin?: object,
  ): unknown {
    if (ArrayBuffer.isView(value)) return writeBinary(value);
    const { toJSON } = value as Fields;
    // The same text as `toJSON` gives, at half the cost.
    if (toJSON === Date.prototype.toJSON && types.isDate(value))
      return Number.isNaN(value.getTime()) ? null : value.toISOString();
    if (typeof toJSON === 'function') {
      const json: unknown = toJSON.call(value, String(key));
      if (json !== value) return this.write(json, UNNAMED, shape, declared, value);
    }
    if (Array.isArray(value)) return this.array(value, shape, declared, origin);
    const tagged = Symbol.toStringTag in value;
    if (tagged && types.isSet(value)) return this.array([...value], shape, declared, origin);
    if (tagged && types.isAnyArrayBuffer(value)) return writeBinary(new Uint8Array(value));

    if (!shape?.objects.length) shape = undefined;
    if (tagged && types.isMap(value)) return this.entries(value, shape, declared);
    if (declared?.isMap) return this.entries(Object.entries(value), shape, declared);
    const bare = !shape && !declared && !origin && isPlain(value);
    return bare ? this.plain(value as Fields) : this.instance(value as Fields, key, shape, declared, origin);
  }

  private array(items: unknown[], shape?: Shape, declared?: Declared, origin?: object): unknown[] {
    if (!shape?.arrays.length) shape = undefined;
    const origins = origin && itemsOf(origin);
    let result = items;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      if (typeof item === 'string' && !declared) continue;
      const written =
        this.write(item, index, shape?.item(index), declared, originOf(origins?.[index], origin)) ?? null;
      if (written === item) continue;
      if (result === items) result = [...items];
      result[index] = written;
    }
    return result;
  }

  private plain(fields: Fields): Fields {
    let result = fields;
    for (const key in fields) {
      const value = fields[key];
      if (typeof value === 'string' || typeof value === 'boolean') continue;
      const written = this.write(value, key);
      if (written === value) continue;
      if (result === fields) result = { ...fields };
      setField(result, key, written);
    }
    return result;
  }

  private entries(entries: Iterable<[unknown, unknown]>, shape?: Shape, declared?: Declared): Fields {
    const result: Fields = {};
    const each = declared && { ...declared, isMap: false };
    for (const [key, value] of entries) this.put(result, String(key), value, shape, each);
    return result;
  }

  private instance(
    fields: Fields,
    place: string | number,
    shape?: Shape,
    declared?: Declared,
    origin?: object,
  ): Fields {
    const source = origin ? dereference(origin as Fields) : fields;
    const subtype = declared && subtypeOf(source, declared);
    const other = origin && !isPlain(fields) ? classOf(fields) : (subtype?.value ?? declared?.type);
    const plan = planOf(classOf(source), other);
    const keys = Object.keys(fields);
    if (!origin) for (const key of plan.exposed) if (!keys.includes(key)) keys.push(key);
    if (shape && plan.getters.length > 0 && (!origin || place === UNNAMED || isSameRow(fields, source))) {
      for (const key of plan.getters) {
        const isDeclared = shape.objects.some(({ properties }) => properties.has(plan.field(key).name));
        if (isDeclared && !keys.includes(key) && isReadable(source, key)) keys.push(key);
      }
    }

    const result: Fields = {};
    for (const key of keys) {
      const field = plan.field(key);
      const holder = origin && !(key in fields) ? source : fields;
      if (origin && isPlain(holder) && holder[key] !== source[key]) {
        // toJSON() has converted this field, or made it under an exposed name.
        const type = field.type && declaredBy(field.type, source, key);
        if (plan.writes(key)) this.put(result, key, fields[key], shape, type, originOf(source[key], origin));
      } else if (!field.hidden) {
        const name = !shape && field.outbound && this.isFinal?.(source) ? field.outbound.name : field.name;
        const member = shape?.member(name);
        if (shape && !member) continue;
        const type = field.type && declaredBy(field.type, holder, key);
        const transforms = dueTransforms(source, key, field, this.isFinal);
        this.putMember(result, name, readField(holder, key, field.exposed, transforms), member, type);
      }
    }
    if (subtype) this.put(result, declared.discriminator!.property, subtype.name, shape);
    return result;
  }

  private put(
    result: Fields,
    key: string,
    value: unknown,
    shape?: Shape,
    declared?: Declared,
    origin?: object,
  ): void {
    const member = shape?.member(key);
    if (!shape || member) this.putMember(result, key, value, member, declared, origin);
  }

  private putMember(
    result: Fields,
    key: string,
    value: unknown,
    member?: Shape,
    declared?: Declared,
    origin?: object,
  ): void {
    const written = this.write(value, key, member, declared, origin);
    if (written === null && member?.nullable === false) this.needsPruning = true;
    if (written !== undefined) setField(result, key, written);
  }

  private cycle(key: string | number): Error {
    const keys = [...this.trail.filter((_, index) => index % 3 === 2), key].slice(1) as PropertyKey[];
    const path = formatPath(keys.filter((step) => step !== UNNAMED));
    return new Error(
      `The result is circular at ${path || 'its root'}. Leave that field out, or mark it @Exclude().`,
    );
  }
}

/** The key of a value that takes its parent's place. */
const UNNAMED = -1;

function isCollection(value: unknown, declared: Declared): boolean {
  return (
    Array.isArray(value) ||
    types.isSet(value) ||
    types.isMap(value) ||
    (isRecord(value) && declared.isMap === true)
  );
}

function writeBinary(view: ArrayBufferView): unknown {
  if (types.isUint8Array(view) || !types.isTypedArray(view)) {
    return Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString('base64');
  }
  return [...view].map((item) => (typeof item === 'bigint' ? item.toString() : item));
}
