import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from '../support/until.js';

/** What really happened to each order. It is kept in files, so it owes nothing to the store and survives a kill. */
export class Ledger {
  constructor(readonly directory = mkdtempSync(join(tmpdir(), 'mcp-ledger-'))) {}

  /** Notes an event, then stays in it for as long as the test holds it. */
  async write(order: string, event: string) {
    appendFileSync(join(this.directory, order), `${event}\n`);
    await until(() => !existsSync(this.holdFile(order, event)));
  }

  of(order: string) {
    const file = join(this.directory, order);
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  }

  hold(order: string, event: string) {
    writeFileSync(this.holdFile(order, event), '');
    return {
      reached: () => until(() => this.of(order).some((line) => line.startsWith(event))),
      release: () => rmSync(this.holdFile(order, event)),
    };
  }

  remove() {
    rmSync(this.directory, { recursive: true });
  }

  private holdFile(order: string, event: string) {
    return join(this.directory, `${order}.${event.split(' ')[0]}`);
  }
}
