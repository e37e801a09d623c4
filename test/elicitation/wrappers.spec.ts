import { startInstance } from '../support/instance.js';
import { until } from '../support/until.js';
import { INLINE, YES } from '../tasks/harness.js';

it("20: survives the app's own async functions that ask, and leaves other rejections to Node", async () => {
  const instance = await startInstance(require.resolve('./wrappers.main.ts'));
  try {
    const wire = instance.wire.with({ capabilities: INLINE });
    const { requestState } = (await wire.call('both')).result;
    const inputResponses = { first: YES, second: YES };
    expect((await wire.send('tools/call', { name: 'both', requestState, inputResponses })).text).toBe(
      'true true',
    );

    await wire.call('bug').catch(() => {});
    await until(() => instance.output().includes("The app's own bug."));
    await expect(wire.call('both')).rejects.toThrow();
  } finally {
    await instance.kill();
  }
}, 30_000);
