// For the Dockerfile. The shop's packages are the library's devDependencies, so `npm prune --omit=dev` would remove
// them. This drops the others from package.json, and a plain `npm prune` then keeps the locked versions of these.
import { readFileSync, writeFileSync } from 'node:fs';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const kept = [
  ...Object.keys(manifest.peerDependencies),
  '@electric-sql/pglite',
  '@nestjs/jwt',
  '@nestjs/platform-express',
  'pg',
];
manifest.devDependencies = Object.fromEntries(kept.map((name) => [name, manifest.devDependencies[name]]));
writeFileSync('package.json', JSON.stringify(manifest, null, 2));
