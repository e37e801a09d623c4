import { HttpException } from '@nestjs/common';
import type { Fields } from '../../values.js';
import { attempt } from '../attempt.js';
import { Stage, type CheckRun } from './check-run.js';
import type { FieldModel } from '../dto.model.js';
import { runRules } from './rule-runner.js';
import { expectation, readFree, valueReader, type Reader, type Readers } from './value-reader.js';

/** All that can happen to one field. The generated object reader handles the commonest case itself. */
export class FieldReader {
  private readonly read: Reader;

  constructor(
    private readonly field: FieldModel,
    readers: Readers,
  ) {
    this.read = valueReader(field.shape, readers);
  }

  present(wire: unknown, input: Fields, instance: Fields, run: CheckRun): void {
    const { key, property, nullable, transform, keepsWireValue, validation } = this.field;
    const { failures, stage } = run;
    run.path.push(key);
    run.enclosing = input;
    if (keepsWireValue) run.stage = Stage.CheckSchema;
    else if (transform && validation?.nested && stage === Stage.Validate) run.stage = Stage.Transform;
    let value = wire === null && nullable ? null : this.read(wire, run);
    run.stage = stage;
    if (keepsWireValue && run.failures === failures) value = readFree(wire, run);
    if (transform && run.failures === failures && stage !== Stage.CheckSchema) {
      try {
        value = transform(value, input);
      } catch (error) {
        run.fail(conversionFailure(error));
      }
    }
    run.path.pop();
    if (run.failures === failures) instance[property] = value;
  }

  missing(input: Fields, instance: Fields, run: CheckRun): void {
    const { key, property, required, shape, transform, transformsMissing } = this.field;
    if (required) return run.fail(`is required, and must be ${expectation(shape)}`, key);
    if (!transform || !transformsMissing || run.stage === Stage.CheckSchema) return;
    const value = attempt(() => transform(undefined, input));
    if (value !== undefined) instance[property] = value;
  }

  /** Runs the rules that had to wait for the whole instance. */
  finish(wire: unknown, instance: Fields, run: CheckRun): void {
    const { validation, transform } = this.field;
    const unseen = wire === undefined || wire === null || transform !== undefined;
    if (validation && !run.isFull) runRules(validation, instance, unseen, run);
  }
}

/** Only a 4xx exception is meant for the client. */
function conversionFailure(error: unknown): string {
  const isForClient = error instanceof HttpException && error.getStatus() < 500;
  return isForClient ? error.message.slice(0, 500) : 'could not be converted; check its format';
}
