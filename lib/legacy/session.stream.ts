import { randomUUID } from 'node:crypto';
import type { Subscription } from '../subscriptions/subscription.js';
import { LISTS } from '../subscriptions/topics.js';
import type { Preferences, SessionPreferences } from './preferences.js';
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

  constructor(
    private readonly session: Session,
    private readonly subscription: Subscription,
    private readonly preferences: Preferences,
  ) {}

  /** List changes need no store, so the stream opens without one, and catches up when it is back. */
  async open(mayRead: (uri: string) => Promise<boolean>): Promise<void> {
    const { session, subscription, preferences } = this;
    for (const list of LISTS) subscription.watchList(list);
    // A subscription outlives a stream, but the right to it is checked again for each.
    const { uris = [] } = await preferences.read(session).catch((): SessionPreferences => ({}));
    for (const uri of uris) if (subscription.isOpen && !(await mayRead(uri))) this.watched.set(uri, ignore);

    let reading = Promise.resolve();
    const follow = (): Promise<void> => (reading = reading.then(() => this.catchUp()).catch(ignore));
    subscription.onClose(preferences.watch(session, () => void follow()));
    subscription.onClose(() => void reading.then(() => this.unlist()).catch(ignore));
    await follow();
    subscription.start();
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
