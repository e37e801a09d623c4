// Compiles every ts block of the docs against lib/, and follows their relative links.
// Usage: npm run test:docs [-- page ...], where a page is a name (`tasks`) or a path (`docs/tasks.md`).
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import Slugger from 'github-slugger';
import { marked } from 'marked';
import ts from 'typescript';

const root = join(import.meta.dirname, '../..');

function choosePages(names) {
  const docs = readdirSync(join(root, 'docs')).filter((file) => file.endsWith('.md'));
  const all = ['README.md', ...docs.map((file) => `docs/${file}`)];
  const named = (name) => all.find((page) => [basename(page), basename(page, '.md')].includes(name)) ?? name;
  return names.length > 0 ? names.map(named) : all;
}

/** The tokens of some types, in order, each with the line that it starts on. */
function tokensOf(page, ...types) {
  const text = readFileSync(join(root, page), 'utf8');
  const tokens = [];
  let offset = 0;
  marked.walkTokens(marked.lexer(text), (token) => {
    if (!types.includes(token.type)) return;
    const start = text.indexOf(token.raw.trimStart().split('\n')[0], offset);
    offset = Math.max(offset, start + 1);
    tokens.push({ ...token, line: text.slice(0, offset).split('\n').length });
  });
  return tokens;
}

const plainText = ({ tokens, raw, type }) =>
  tokens ? tokens.map(plainText).join('') : type === 'html' ? '' : raw;

function anchorsOf(page) {
  const slugger = new Slugger();
  return tokensOf(page, 'heading').map((heading) => slugger.slug(plainText(heading)));
}

function* linkProblems(page) {
  for (const { href, line } of tokensOf(page, 'link', 'image')) {
    if (URL.canParse(href)) continue;
    const [path, anchor] = href.split('#').map(decodeURIComponent);
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(root, target))) yield `${page}:${line}: ${target} does not exist.`;
    else if (anchor && target.endsWith('.md') && !anchorsOf(target).includes(anchor))
      yield `${page}:${line}: ${target} has no heading #${anchor}.`;
  }
}

function snippetsOf(page) {
  return tokensOf(page, 'code')
    .filter(({ lang = '' }) => /^(ts|typescript)\b/.test(lang))
    .map(({ text, line }) => ({ page, text, line }));
}

function compileProblems(snippets, folder) {
  const files = new Map(snippets.map((snippet, index) => [join(folder, `${index}.mts`), snippet]));
  for (const [file, { text }] of files) writeFileSync(file, text);
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  const program = ts.createProgram([...files.keys()], {
    ...options,
    pathsBasePath: root,
    types: ['node', 'jest'],
    // As in an app made by `nest new`, where it decides how a parameter's type may be imported.
    isolatedModules: true,
  });
  // The faults of lib/ itself are for `npm run typecheck` to report.
  const diagnostics = [...files.keys()].flatMap((file) =>
    ts.getPreEmitDiagnostics(program, program.getSourceFile(file)),
  );
  return diagnostics.map(({ file, start, messageText }) => {
    const message = ts.flattenDiagnosticMessageText(messageText, '\n');
    const snippet = files.get(file?.fileName);
    if (!snippet) return message;
    return `${snippet.page}:${snippet.line + 1 + file.getLineAndCharacterOfPosition(start).line}: ${message}`;
  });
}

const pages = choosePages(process.argv.slice(2));
const snippets = pages.flatMap(snippetsOf);
// Inside the checkout, so that the snippets find its node_modules.
mkdirSync(join(root, 'build'), { recursive: true });
const folder = mkdtempSync(join(root, 'build/docs-'));
try {
  const problems = [
    ...compileProblems(snippets, folder),
    ...pages.flatMap((page) => [...linkProblems(page)]),
  ];
  for (const problem of new Set(problems)) console.error(problem);
  console.log(`${pages.length} pages, ${snippets.length} snippets, ${problems.length} problems`);
  if (problems.length > 0) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true });
}
