import { mkdirSync, writeFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import path from 'node:path';

/** Saves a profile that Chrome DevTools opens, and prints the functions with the most time of their own. */
export function saveProfile(name: string, profile: Profiler.Profile) {
  const file = path.resolve('results', `${name}.cpuprofile`);
  mkdirSync('results', { recursive: true });
  writeFileSync(file, JSON.stringify(profile));

  const hits = new Map<string, number>();
  let total = 0;
  for (const { callFrame, hitCount = 0 } of profile.nodes) {
    const { functionName, url, lineNumber } = callFrame;
    if (functionName === '(idle)') continue;
    const place = `${functionName || '(anonymous)'} ${url && `${url.split('node_modules/').at(-1)}:${lineNumber + 1}`}`;
    hits.set(place, (hits.get(place) ?? 0) + hitCount);
    total += hitCount;
  }
  console.log(`\n${file}`);
  for (const [place, count] of [...hits].sort((a, b) => b[1] - a[1]).slice(0, 25)) {
    console.log(`${((count / total) * 100).toFixed(1).padStart(6)}%  ${place}`);
  }
}
