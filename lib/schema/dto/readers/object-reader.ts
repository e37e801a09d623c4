import { planOf } from '../../serialization/class-plan.js';
import { markSpent } from '../../serialization/spent-transforms.js';
import type { Fields } from '../../values.js';
import { Stage, type CheckRun } from './check-run.js';
import type { DtoModel, FieldModel } from '../dto.model.js';
import { FieldReader } from './field-reader.js';
import { runRules } from './rule-runner.js';
import { isScalarShape } from '../wire-shape.js';
import { TYPE_TESTS, type ObjectReader, type Readers } from './value-reader.js';

/**
 * Generates the function that reads one class. With a call site for each field, the engine inlines the tests and
 * knows the objects' layout, which a shared loop would not let it. Only names, as JSON strings, enter the source.
 */
export function objectReader(model: DtoModel, readers: Readers): ObjectReader {
  const constants: unknown[] = [];
  const bind = (value: unknown): string => `c${constants.push(value) - 1}`;
  const parts = model.fields.map((field, index) =>
    fieldSource(field, `v${index}`, bind(new FieldReader(field, readers)), bind),
  );
  const hidden = model.hidden.map((field) => {
    const finish = (instance: Fields, run: CheckRun): void => runRules(field, instance, true, run);
    return `${bind(finish)}(instance, run);`;
  });
  // A method that returns its input must not have it transformed again, unless a transform asks which way it runs.
  const runsOnce = (property: string): unknown => {
    const { outbound, transforms } = planOf(model.type).field(property);
    return outbound && !/\btype\b/.test(transforms.join());
  };
  const marks = model.fields
    .filter(({ property, transform }) => transform && runsOnce(property))
    .map(({ property }) => `${bind(markSpent)}(instance, ${JSON.stringify(property)});`);
  const body = `
    if (run.isTooDeep()) return undefined;
    const instance = new ${bind(model.type)}();
    const failures = run.failures;
    let known = 0;
    ${parts.map(({ read }) => read).join('\n')}
    ${marks.join('\n')}
    if (!isShared) {
      for (const key in input) known--;
      if (known !== 0) run.failUnknownKeys(input, ${bind(new Set(model.fields.map(({ key }) => key)))});
    }
    if (run.failures !== failures || run.stage !== ${Stage.Validate}) return instance;
    ${[...parts.map(({ finish }) => finish), ...hidden].join('\n')}
    return instance;`;
  const source = `'use strict';
    const [${constants.map((_, index) => `c${index}`).join()}] = constants;
    return function read(input, run, isShared) {${body}};`;
  // eslint-disable-next-line @typescript-eslint/no-implied-eval -- see above
  return (new Function('constants', source) as (values: unknown[]) => ObjectReader)(constants);
}

function fieldSource(
  field: FieldModel,
  value: string,
  reader: string,
  bind: (value: unknown) => string,
): { read: string; finish: string } {
  const { shape, transform, validation } = field;
  const key = JSON.stringify(field.key);
  const load =
    field.key in Object.prototype
      ? `Object.hasOwn(input, ${key}) ? input[${key}] : undefined`
      : `input[${key}]`;
  const general = `${reader}.present(${value}, input, instance, run);`;
  const tests = [TYPE_TESTS[shape.kind][0], ...shape.checks.map(({ test }) => test)];
  const present =
    isScalarShape(shape) && !transform
      ? `if (${tests.map((test) => `${bind(test)}(${value})`).join(' && ')})
           instance[${JSON.stringify(field.property)}] = ${value};
         else ${general}`
      : general;
  const alwaysFinishes = transform || validation?.deferred.length;
  return {
    read: `const ${value} = ${load};
      if (${value} === undefined) ${reader}.missing(input, instance, run);
      else { known++; ${present} }`,
    finish: `${alwaysFinishes ? '' : `if (${value} == null) `}${reader}.finish(${value}, instance, run);`,
  };
}
