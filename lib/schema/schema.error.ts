/** A schema that can never work. Each problem reads `Class.property: problem. Fix.` */
export class SchemaError extends Error {
  constructor(readonly problems: readonly string[]) {
    super(problems.join('\n'));
  }
}
