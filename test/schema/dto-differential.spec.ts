import { Ajv2020 } from 'ajv/dist/2020.js';
import { plainToInstance } from 'class-transformer';
import { validateSync, type ValidationError } from 'class-validator';
import fc from 'fast-check';
import { compiler, problemsOf } from './dto/compile.js';
import { dtoCase } from './dto/arbitraries.js';

const ajv = new Ajv2020({ strict: false, validateFormats: false });
const FORMAT_RULES = ['isEmail', 'isUuid', 'isDate'];

function stock(dto, args) {
  const instance = plainToInstance(dto, structuredClone(args)) as object;
  return { instance, errors: validateSync(instance, { whitelist: true, forbidNonWhitelisted: true }) };
}

/** The failed rules that the schema neither describes nor names as a format. */
function unstated(errors: ValidationError[], schema): string[] {
  return errors.flatMap(({ property, constraints = {}, children = [] }) => {
    const node = schema.items ?? schema.properties[property];
    const isStated = (rule) =>
      node.description ?? (FORMAT_RULES.includes(rule) && (node.items ?? node).format);
    return [...Object.keys(constraints).filter((rule) => !isStated(rule)), ...unstated(children, node)];
  });
}

it('keeps the contract between the schema, the validator and stock class-validator', () => {
  const seen = { accepted: 0, refusedBySchema: 0, refusedByRule: 0, stopped: 0 };
  const property = fc.property(dtoCase, ({ dto, inputs, isImpossible }) => {
    const compile = () => compiler().input({ dtos: [dto], args: [] });
    // 4. A DTO that can never work stops the boot, and no other does.
    expect(problemsOf(compile).length > 0).toBe(isImpossible);
    if (isImpossible) {
      for (const args of inputs) expect(stock(dto, args).errors).not.toEqual([]);
      return void seen.stopped++;
    }
    const { jsonSchema, check } = compile();
    const schemaAccepts = ajv.compile(jsonSchema);
    for (const args of inputs) {
      const before = JSON.stringify(args);
      const { value } = check(args) as any;
      const { instance, errors } = stock(dto, args);
      expect(JSON.stringify(args)).toBe(before);
      if (value) {
        // 1 and 2. A handler gets only what both accept, and the instance that REST would get.
        expect(errors).toEqual([]);
        expect(schemaAccepts(args)).toBe(true);
        expect(value[0]).toStrictEqual(instance);
        seen.accepted++;
      } else if (schemaAccepts(args)) {
        // 3. All else is refused by a rule that the field states.
        expect(errors).not.toEqual([]);
        expect(unstated(errors, jsonSchema)).toEqual([]);
        seen.refusedByRule++;
      } else seen.refusedBySchema++;
    }
  });
  fc.assert(property, {
    seed: Number(process.env.SEED ?? 20260728),
    numRuns: Number(process.env.RUNS ?? 300),
    endOnFailure: true,
  });
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(5);
});
