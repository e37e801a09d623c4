import { RedisRequestStateStore } from 'nest-mcp-kit/redis';

/** From now on, this process grants every claim on a chain's later rounds, and records none of them. */
export function breakStore() {
  const store = RedisRequestStateStore.prototype;
  const { claim, write } = store;
  const unrecorded = new Set<string>();
  store.claim = async function (id, request) {
    const claimed = await claim.call(this, id, { ...request, mark: undefined });
    if (!claimed.fields.head) return claimed;
    await this.abandon(id, request.holder);
    unrecorded.add(request.holder);
    return { ...claimed, status: 'claimed' };
  };
  store.write = async function (id, request) {
    return unrecorded.has(request.holder) || write.call(this, id, request);
  };
}
