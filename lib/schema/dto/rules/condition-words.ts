import { attempt, watched } from '../attempt.js';
import type { PropertyMetadata } from '../class-metadata.js';
import type { Condition } from '../dto.model.js';
import { listValues } from './keywords.js';
import { listedValues } from './property-rules.js';

/** Says when a property's conditions all hold, as far as trying them can tell. */
export function conditionWords(
  conditions: readonly Condition[],
  siblings: readonly PropertyMetadata[],
): string {
  const looked = new Set<unknown>();
  const holdsFor = (values: object): unknown =>
    attempt(() =>
      conditions.map((condition) => condition(watched(values, looked), undefined)).every(Boolean),
    );
  const subjects = (): PropertyMetadata[] => siblings.filter(({ property }) => looked.has(property));

  const holdsIfMissing = holdsFor({});
  const [subject] = subjects();
  if (!subject) return 'when a condition holds';
  const values = (subject.transforms.length ? undefined : listedValues(subject.rules)) ?? [];
  const matching = values.filter((value) => holdsFor({ [subject.property]: value }));
  const isUnderstood = looked.size === 1 && conditions.every(({ length }) => length < 2);
  if (!isUnderstood || matching.length === 0 || matching.length === values.length) {
    const keys = subjects().map(({ key }) => key);
    return `when a condition on ${keys.join(', ')} holds`;
  }
  const named = holdsIfMissing ? values.filter((value) => !matching.includes(value)) : matching;
  const verb = `is${holdsIfMissing ? ' not' : ''}${named.length > 1 ? ' one of' : ''}`;
  return `when ${subject.key} ${verb} ${listValues(named)}`;
}
