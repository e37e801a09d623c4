import { HttpException } from '@nestjs/common';
import type { CheckRun } from './check-run.js';
import type { FieldModel, Plain } from './dto.model.js';
import { attempt } from './rule.js';
import type { RuleRunner } from './rule-runner.js';
import { expectation, valueReader, type Reader, type Readers } from './value-reader.js';

/** All that can happen to one field. The generated object reader handles the commonest case itself. */
export class FieldReader {
  private readonly read: Reader;

  constructor(
    private readonly field: FieldModel,
    readers: Readers,
    private readonly rules: RuleRunner,
  ) {
    this.read = valueReader(field.shape, readers);
  }

  present(wire: unknown, input: Plain, instance: Plain, run: CheckRun): void {
    const { key, property, nullable, transform, keepsWireValue, validation } = this.field;
    const { failures, skipsRules } = run;
    run.path.push(key);
    if (keepsWireValue || (transform && validation?.nested)) run.skipsRules = true;
    let value = wire === null && nullable ? null : this.read(wire, run);
    run.skipsRules = skipsRules;
    if (transform && run.failures === failures) {
      try {
        value = transform(value, input);
      } catch (error) {
        run.fail(conversionFailure(error));
      }
    }
    run.path.pop();
    if (run.failures === failures) instance[property] = keepsWireValue ? wire : value;
  }

  missing(input: Plain, instance: Plain, run: CheckRun): void {
    const { key, property, required, shape, transform, transformsMissing } = this.field;
    if (required) return run.fail(`is required, and must be ${expectation(shape)}`, key);
    const value = transform && transformsMissing ? attempt(() => transform(undefined, input)) : undefined;
    if (value !== undefined) instance[property] = value;
  }

  /** Runs the rules that had to wait for the whole instance. */
  finish(wire: unknown, instance: Plain, run: CheckRun): void {
    const { validation, transform } = this.field;
    const unseen = wire === undefined || wire === null || transform !== undefined;
    if (validation && !run.isFull) this.rules.property(validation, instance, unseen, run);
  }
}

/** Only a 4xx exception is meant for the client. */
function conversionFailure(error: unknown): string {
  const isForClient = error instanceof HttpException && error.getStatus() < 500;
  return isForClient ? error.message.slice(0, 500) : 'could not be converted; check its format';
}
