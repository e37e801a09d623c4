import type { Type } from '@nestjs/common';
import { attempt } from './attempt.js';
import type { PropertyMetadata } from './class-metadata.js';
import type { Hint } from './dto.model.js';
import { listedValues } from './rules/property-rules.js';
import { classHint } from './type-hints.js';

/** For `@Type(({ object }) => CLASSES[object.kind])`: finds the class for each value that `kind` may have. */
export function siblingUnion({ typed, property }: PropertyMetadata, tag: PropertyMetadata): Hint | undefined {
  const names = listedValues(tag.rules);
  if (!names || tag.transforms.length) return undefined;
  const variants: { name: string; dto: Type }[] = [];
  for (const name of names) {
    const object = { [tag.key]: name };
    const newObject = { [tag.property]: name };
    const dto = classHint(attempt(() => typed?.typeFunction({ object, newObject, property })))?.dto;
    if (!dto) return undefined;
    variants.push({ name: name as string, dto });
  }
  return { kind: 'object', union: { tag: tag.key, keepTag: false, isOutside: true, variants } };
}
