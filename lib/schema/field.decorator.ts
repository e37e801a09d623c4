import { Transform, type TransformOptions } from 'class-transformer';
import type { FieldOptions } from './schema.types.js';

export interface FieldMarker extends TransformOptions {
  field?: FieldOptions;
  reflectedType?: unknown;
}

/** Adds to a DTO property what class-validator cannot say. It has no effect on REST routes. */
export function Field(options: FieldOptions = {}): PropertyDecorator {
  return (target, property) => {
    // Stored as a transform that no group selects, because `PartialType` and its kin copy transforms.
    const marker: FieldMarker = {
      toClassOnly: true,
      groups: ['nest-mcp-kit:field'],
      field: options,
      reflectedType: Reflect.getMetadata('design:type', target, property),
    };
    Transform(({ value }): unknown => value, marker)(target, property);
  };
}
