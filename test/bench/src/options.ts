import { parseArgs } from 'node:util';
import { checkNames } from './check.js';
import { servers } from './servers/index.js';
import { groups, workloadNames } from './workload.js';

/** Each word of the list is a name, a group, `all`, or the start or end of hyphenated names: `kit`, `fastify`. */
function select(flag: string, list: string, names: string[], named: Record<string, string[]> = {}) {
  const chosen = list.split(',').flatMap((word) => {
    if (Object.hasOwn(named, word)) return named[word];
    const matches = names.includes(word)
      ? [word]
      : names.filter((name) => word === 'all' || name.startsWith(`${word}-`) || name.endsWith(`-${word}`));
    if (matches.length === 0)
      throw new Error(`--${flag}: nothing is called "${word}". Choose from ${names.join(', ')}.`);
    return matches;
  });
  return names.filter((name) => chosen.includes(name));
}

function count(flag: string, value: string) {
  if (!/^[1-9]\d*$/.test(value)) throw new Error(`--${flag}: "${value}" is not a positive whole number.`);
  return Number(value);
}

export function parseOptions(args: string[]) {
  const { values } = parseArgs({
    args,
    options: {
      servers: { type: 'string', default: 'all' },
      workloads: { type: 'string' },
      checks: { type: 'string' },
      warmup: { type: 'string', default: '8' },
      repeats: { type: 'string', default: '3' },
      duration: { type: 'string', default: '1' },
      profile: { type: 'boolean' },
      write: { type: 'boolean' },
      'no-build': { type: 'boolean' },
    },
  });
  const serverIds = select(
    'servers',
    values.servers,
    servers.map(({ id }) => id),
  );
  const workloads = values.workloads ?? (values.checks ? undefined : 'core');
  return {
    servers: servers.filter(({ id }) => serverIds.includes(id)),
    workloads: workloads === undefined ? [] : select('workloads', workloads, workloadNames, groups),
    checks: values.checks === undefined ? [] : select('checks', values.checks, checkNames),
    warmup: count('warmup', values.warmup),
    repeats: count('repeats', values.repeats),
    duration: count('duration', values.duration),
    profile: values.profile,
    write: values.write,
    build: !values['no-build'],
  };
}

export type Options = ReturnType<typeof parseOptions>;
