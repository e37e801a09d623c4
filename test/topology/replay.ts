import { exec } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './compose.js';

/** Carries out the Dockerfile's steps with this machine's Node, each stage in an empty folder under `scratch`. */
export async function replayDockerfile(scratch: string) {
  const admitted = readFileSync(join(ROOT, '.dockerignore'), 'utf8').split('\n');
  const steps = readFileSync(join(ROOT, 'sample/Dockerfile'), 'utf8').matchAll(/^([A-Z]+) (.*)$/gm);
  const image = { cwd: '', env: {}, command: [], healthCheck: '', user: 'root' };
  let stage = '';

  function copy(words: string[]) {
    const from = words[0].startsWith('--from=') ? join(scratch, words.shift()!.split('=')[1]) : ROOT;
    const target = words.pop()!;
    for (const source of words) {
      if (from === ROOT && !admitted.includes(`!${source}`))
        throw new Error(`.dockerignore leaves out ${source}.`);
      const to = join(image.cwd, target, target.endsWith('/') ? basename(source) : '');
      cpSync(join(from, source), to, { recursive: true, verbatimSymlinks: true });
    }
  }

  // npm run puts the checkout's node_modules/.bin on the PATH, which an image does not have.
  const PATH = process.env.PATH!.replace(/[^:]*node_modules\/\.bin:/g, '');
  for (const [line, instruction, text] of steps) {
    const words = text.split(' ');
    if (instruction === 'FROM') stage = join(scratch, words[2] ?? 'final');
    else if (instruction === 'WORKDIR') mkdirSync((image.cwd = join(stage, text)), { recursive: true });
    else if (instruction === 'COPY') copy(words);
    else if (instruction === 'RUN')
      await promisify(exec)(text, { cwd: image.cwd, env: { ...process.env, PATH } }).catch((error) => {
        throw new Error(`${error.message}${error.stdout}`);
      });
    else if (instruction === 'ENV') image.env = Object.fromEntries(words.map((pair) => pair.split('=')));
    else if (instruction === 'USER') image.user = text;
    else if (instruction === 'HEALTHCHECK') image.healthCheck = text.split('CMD ')[1];
    else if (instruction === 'CMD') image.command = JSON.parse(text);
    else if (instruction !== 'EXPOSE') throw new Error(`Cannot replay "${line}".`);
  }
  return image;
}
