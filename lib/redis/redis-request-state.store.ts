import { randomUUID } from 'node:crypto';
import {
  type Claim,
  type ClaimRequest,
  RequestStateStore,
  type WriteRequest,
} from '../elicitation/store/request-state.store.js';
import { DEFAULT_KEY_PREFIX, type RedisClient } from './mcp-redis.options.js';
import { fieldsOf, RedisScript } from './redis-script.js';
import { ABANDON, CLAIM, WRITE } from './request-state.scripts.js';

const MAX_WAITING_PER_HOLDER = 1000;

/** Keeps each record in one Redis hash, so it works on Cluster too. Leases follow Redis's clock. */
export class RedisRequestStateStore extends RequestStateStore {
  readonly shared = true;
  private readonly claimScript: RedisScript<[Claim['status'], ...string[]]>;
  private readonly writeScript: RedisScript<'written' | 'refused'>;
  private readonly abandonScript: RedisScript<unknown>;
  private readonly turns = new Map<string, { lastAnswered: Promise<boolean>; waiting: number }>();

  constructor(
    client: RedisClient,
    private readonly keyPrefix: string = DEFAULT_KEY_PREFIX,
  ) {
    super();
    this.claimScript = new RedisScript(client, CLAIM);
    this.writeScript = new RedisScript(client, WRITE);
    this.abandonScript = new RedisScript(client, ABANDON);
  }

  async claim(id: string, { holder, leaseMs, ttlMs, create, mark }: ClaimRequest): Promise<Claim> {
    const args = [
      Math.ceil(leaseMs),
      Math.ceil(ttlMs),
      create ? 1 : 0,
      ...(mark ? [mark.field, mark.value] : []),
    ];
    const [status, ...flat] = await this.inTurn(this.claimScript, id, holder, args);
    return { status, fields: fieldsOf(flat) };
  }

  async write(id: string, { holder, fields, leaseMs, ttlMs }: WriteRequest): Promise<boolean> {
    const deleted = Object.keys(fields).filter((name) => fields[name] === null);
    const pairs = Object.entries(fields).flatMap(([name, value]) => (value === null ? [] : [name, value]));
    const receipt = randomUUID().slice(-13);
    const args = [Math.ceil(leaseMs), Math.ceil(ttlMs), receipt, deleted.length, ...deleted, ...pairs];
    return (await this.inTurn(this.writeScript, id, holder, args)) === 'written';
  }

  async abandon(id: string, holder: string): Promise<void> {
    await this.inTurn(this.abandonScript, id, holder, []);
  }

  /**
   * Sends a holder's commands one at a time. ioredis reorders commands that it resends after NOSCRIPT or a
   * redirection, and an `abandon` that overtook its `claim` would leave the mark of a crash.
   */
  private async inTurn<Reply>(
    script: RedisScript<Reply>,
    id: string,
    holder: string,
    args: (string | number)[],
  ): Promise<Reply> {
    const name = `${id} ${holder}`;
    const turn = this.turns.get(name) ?? { lastAnswered: Promise.resolve(false), waiting: 0 };
    if (turn.waiting >= MAX_WAITING_PER_HOLDER)
      throw new Error('Redis has too many writes of one call unanswered.');
    const reply = turn.lastAnswered.then((answered) =>
      script.run([`${this.keyPrefix}state:${id}`], [holder, ...args], answered),
    );
    turn.lastAnswered = reply.then(
      () => true,
      () => false,
    );
    turn.waiting++;
    this.turns.set(name, turn);
    try {
      return await reply;
    } finally {
      if (--turn.waiting === 0) this.turns.delete(name);
    }
  }
}
