import {
  getMetadataStorage,
  type MetadataStorage,
  type ValidationArguments,
  type ValidatorConstraintInterface,
} from 'class-validator';
import { truncateKey } from '../../unknown-key.js';
import { attempt } from '../attempt.js';
import type { Condition } from '../dto.model.js';
import { shortcut, type Validate } from './rule-shortcuts.js';
import { RULES, type RuleSpec } from './rule-table.js';
import { isScalar } from '../type-hints.js';

export type RuleMetadata = ReturnType<MetadataStorage['getTargetValidationMetadatas']>[number];
type ConstraintMetadata = ReturnType<MetadataStorage['getTargetValidatorConstraints']>[number];

const INLINE_CONSTRAINT =
  /^class CustomConstraint ?\{\s*validate\(value, validationArguments\) ?\{\s*return validator\./;

const DEMAND = /\b(must|should|cannot|has to|needs?|required|only)\b/i;

/** One class-validator constraint on one property. */
export class Rule {
  readonly name: string;
  readonly each: boolean;
  readonly condition?: Condition;
  readonly constraints: unknown[];
  /** Set, as `test` is, for a built-in rule, which needs nothing but the value. */
  readonly spec?: RuleSpec;
  readonly test?: Validate;
  private validator?: ValidatorConstraintInterface;

  static from(metadata: RuleMetadata): Rule[] {
    const constraints = getMetadataStorage().getTargetValidatorConstraints(metadata.constraintCls);
    return constraints.map((constraint) => new Rule(metadata, constraint));
  }

  private constructor(
    private readonly metadata: RuleMetadata,
    private readonly constraint: ConstraintMetadata,
  ) {
    this.name = metadata.name ?? constraint.name ?? 'custom';
    this.each = Boolean(metadata.each);
    this.condition = (metadata as { validateIf?: Condition }).validateIf;
    this.constraints = (metadata.constraints as unknown[] | undefined) ?? [];
    if (!isInline(constraint)) return;
    const validator = (this.validator = constraint.target.prototype as ValidatorConstraintInterface);
    const spec = RULES.get(this.name);
    const args = this.argumentsFor({}, undefined);
    const template = spec && attempt(() => validator.defaultMessage?.(args));
    if (!spec || !template?.includes('$property') || !template.includes(spec.says ?? '')) return;
    const stock: Validate = (value) => {
      // Some throw on odd input, such as `maxDecimalPlaces` on 1e-7.
      try {
        return validator.validate(value, args) as boolean;
      } catch {
        return false;
      }
    };
    this.spec = spec;
    ({ constraints: this.constraints, test: this.test } = shortcut(this.name, this.constraints, stock));
  }

  get hasOwnMessage(): boolean {
    return Boolean(this.metadata.message);
  }

  /** Options and locales narrow a rule in ways that its keywords do not show. */
  get hasOptions(): boolean {
    return this.name === 'isUuid' ? Boolean(this.spec?.note?.(this.constraints, false)) : this.options !== '';
  }

  validate(element: unknown, object: object, value: unknown): unknown {
    return this.test ? this.test(element) : this.instance.validate(element, this.argumentsFor(object, value));
  }

  /** What to tell a client whose value failed. */
  failure(object: object, value: unknown): string {
    if (this.spec && !this.hasOwnMessage) return this.stockNote(this.spec, true);
    return this.render(this.instance, this.argumentsFor(object, value));
  }

  /** The rule in words, for a description. It does not ask the container, which may not be ready at boot. */
  describe(): string {
    if (this.spec) return this.stockNote(this.spec, false);
    const validator = this.validator ?? (this.constraint.target.prototype as ValidatorConstraintInterface);
    const message = attempt(() => this.render(validator, this.argumentsFor({}, 'the value')));
    // It was made from a value, or a request, that is not there at boot.
    if (!message || /\bundefined\b/.test(message)) return this.byName;
    // "This name is taken" would read as a fact about the field.
    return DEMAND.test(message) ? message : `may be refused with "${message.replace(/\.$/, '')}"`;
  }

  // Resolved on first use and kept, because class-validator's own container searches a list.
  private get instance(): ValidatorConstraintInterface {
    return (this.validator ??= this.constraint.instance);
  }

  private get byName(): string {
    return `must pass the rule ${this.name}`;
  }

  private get options(): string {
    const options = this.constraints.find((one) => one?.constructor === Object && Object.keys(one).length);
    const text = (_: string, value: unknown): unknown => (value instanceof RegExp ? String(value) : value);
    return options ? ` (${JSON.stringify(options, text)})` : '';
  }

  private stockNote(spec: RuleSpec, now: boolean): string {
    const note = spec.note?.(this.constraints, now);
    if (note) return note;
    const args = this.argumentsFor({}, undefined);
    const template = this.instance.defaultMessage?.(args) ?? '';
    const locale = !template.includes('$constraint') && this.constraints.find(isScalar);
    return this.fill(template, args) + (locale ? ` (${locale})` : '') + this.options;
  }

  private render(validator: ValidatorConstraintInterface, args: ValidationArguments): string {
    const { message } = this.metadata;
    const template =
      typeof message === 'function' ? message(args) : message || validator.defaultMessage?.(args);
    const text = template ? this.fill(template, args) : this.byName;
    // A message function may have pasted the value in itself.
    return typeof args.value === 'string' ? text.split(args.value).join(truncateKey(args.value)) : text;
  }

  private fill(template: string, args: ValidationArguments): string {
    const tokens: Record<string, unknown> = { ...args, target: args.targetName };
    if (!isScalar(args.value)) tokens.value = 'the value';
    return template
      .replace(/\$property is not (?=a valid)/, '$property must be ')
      .replace(/^(each value in )?\$property (?=must|should|has)/, '')
      .replace(/\$(?:constraint(\d+)|(value|property|target))/g, (_, index: string, name?: string) =>
        name
          ? truncateKey(String(tokens[name]))
          : [this.constraints[Number(index) - 1]].flat().map(String).join(', '),
      );
  }

  private argumentsFor(object: object, value: unknown): ValidationArguments {
    const { propertyName: property, constraints } = this.metadata;
    return { targetName: object.constructor.name, property, object, value, constraints };
  }
}

/** Whether class-validator made this class around a plain object. It has no state, and needs no container. */
function isInline({ target }: ConstraintMetadata): boolean {
  return INLINE_CONSTRAINT.test(Function.prototype.toString.call(target));
}
