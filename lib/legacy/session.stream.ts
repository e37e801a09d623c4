import { randomUUID } from 'node:crypto';
import type { Subscription } from '../subscriptions/subscription.js';
import { LISTS } from '../subscriptions/topics.js';
import type { Preferences } from './preferences.js';
import type { Session } from './session.js';

/** An instance that dies leaves its stream's id behind. */
const REMEMBERED_STREAMS = 8;

const ignore = (): void => {};

/** Keeps one stream of notifications in step with its session's preferences, which any instance may change. */
export class SessionStream {
  private readonly id = randomUUID();
  /** How to stop watching each URI. */
  private readonly watched = new Map<string, () => void>();
  private listed = false;
  private vetted = false;

  constructor(
    private readonly session: Session,
    private readonly subscription: Subscription,
    private readonly preferences: Preferences,
    private readonly mayRead: (uri: string) => Promise<boolean>,
  ) {}

  /** List changes need no store, so the stream opens without one, and catches up when it is back. */
  async open(): Promise<void> {
    const { session, subscription, preferences } = this;
    for (const list of LISTS) subscription.watchList(list);
    const stored = await preferences.read(session).catch(ignore);
    if (stored) await this.vet(stored.uris ?? []);

    let reading = Promise.resolve();
    const follow = (): Promise<void> => (reading = reading.then(() => this.catchUp()).catch(ignore));
    subscription.onClose(preferences.watch(session, () => void follow()));
    subscription.onClose(() => void reading.then(() => this.unlist()).catch(ignore));
    const first = follow();
    if (stored) await first;
    subscription.start();
  }

  /** A subscription outlives a stream, but the right to it is checked again for each. */
  private async vet(uris: readonly string[]): Promise<void> {
    for (const uri of uris)
      if (this.subscription.isOpen && !(await this.mayRead(uri))) this.watched.set(uri, ignore);
    this.vetted = true;
  }

  private async catchUp(): Promise<void> {
    const { session, subscription, preferences, watched, id } = this;
    if (!subscription.isOpen) return;
    if (!this.listed) {
      await preferences.update(session, ({ streams = [] }) => ({
        streams: [...streams, id].slice(-REMEMBERED_STREAMS),
      }));
      this.listed = true;
    }
    const { uris = [], streams = [] } = await preferences.read(session);
    if (!this.vetted) await this.vet(uris);
    // A message may go out on one stream only.
    subscription.muted = (streams.at(-1) ?? id) !== id;
    for (const [uri, stop] of watched) if (!uris.includes(uri) && watched.delete(uri)) stop();
    for (const uri of uris) if (!watched.has(uri)) watched.set(uri, subscription.watchResource(uri));
  }

  private async unlist(): Promise<void> {
    if (!this.listed) return;
    await this.preferences.update(this.session, ({ streams = [] }) => ({
      streams: streams.filter((id) => id !== this.id),
    }));
  }
}
