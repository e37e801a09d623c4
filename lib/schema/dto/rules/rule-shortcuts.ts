export type Validate = (value: unknown) => boolean;

interface Shortcut {
  constraints: unknown[];
  test: Validate;
}

/** Rewrites the built-in rules whose stock validator is slow, stateful or hides an option. */
export function shortcut(name: string, constraints: unknown[], stock: Validate): Shortcut {
  switch (name) {
    case 'matches':
      return matches(constraints[0] as RegExp | string, constraints[1] as string | undefined);
    case 'arrayUnique':
      return arrayUnique(stock);
    case 'minLength':
    case 'isLength':
      return { constraints, test: length(constraints as number[], stock) };
    default:
      return { constraints, test: stock };
  }
}

function matches(source: RegExp | string, flags: string | undefined): Shortcut {
  const pattern = typeof source === 'string' ? new RegExp(source, flags) : new RegExp(source);
  const test: Validate = (value) => {
    pattern.lastIndex = 0;
    return typeof value === 'string' && pattern.test(value);
  };
  return { constraints: [pattern], test };
}

/** The stock rule is quadratic. It shows its identifier only by mapping the array with it. */
function arrayUnique(stock: Validate): Shortcut {
  let identify: ((item: unknown) => unknown) | undefined;
  const map = (mapper: typeof identify): [] => {
    identify = mapper;
    return [];
  };
  stock(Object.assign([], { map }));
  const test: Validate = (value) => {
    if (!Array.isArray(value)) return false;
    const seen = new Set(identify ? value.map(identify) : value);
    return seen.size === value.length && !seen.has(NaN);
  };
  return { constraints: [identify], test };
}

function length([min = 0, max = Infinity]: number[], stock: Validate): Validate {
  // One counted character takes at most three code units: a surrogate pair and a selector.
  const uncounted = /[\uD800-\uDBFF]|\uFE0E|\uFE0F/;
  return (value) =>
    typeof value === 'string' &&
    value.length <= max &&
    (value.length > 3 * (min - 1) || !uncounted.test(value))
      ? value.length >= min
      : stock(value);
}
