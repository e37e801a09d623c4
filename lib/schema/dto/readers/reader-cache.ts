import { JsonValidator } from '../../json-schema/json-validator.js';
import type { JsonSchema } from '../../schema.types.js';
import { cached } from '../../values.js';
import type { DtoModel } from '../dto.model.js';
import { objectReader } from './object-reader.js';
import type { ObjectReader, Readers } from './value-reader.js';

/** Generates each class's reader on its first call, which keeps the boot quick and lets classes be recursive. */
export class ReaderCache implements Readers {
  private readonly readers = new WeakMap<DtoModel, { read: ObjectReader }>();

  constructor(private readonly maxIssues: number) {}

  object(model: DtoModel): { read: ObjectReader } {
    return cached(this.readers, model, () => {
      const holder: { read: ObjectReader } = {
        read: (...args) => (holder.read = objectReader(model, this))(...args),
      };
      return holder;
    });
  }

  raw(schema: JsonSchema): ReturnType<Readers['raw']> {
    const validator = new JsonValidator(schema, { maxIssues: this.maxIssues });
    return (value, run) => {
      for (const { path, message } of validator.issues(value)) run.failWithin(path, message);
    };
  }
}
