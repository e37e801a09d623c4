/** Makes `instanceof` hold across the CommonJS and ESM copies of this package, which can both be loaded. */
export function brand(type: { prototype: object }, name: string): void {
  const mark = Symbol.for(`nest-mcp-kit:${name}`);
  Object.defineProperty(type.prototype, mark, { value: true });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: { prototype: object }, value: unknown): boolean {
      if (typeof value !== 'object' || value === null) return false;
      return this === type ? mark in value : Object.prototype.isPrototypeOf.call(this.prototype, value);
    },
  });
}
