import { composeServices, SECRETS } from './compose.js';

describe("the sample's Compose file", () => {
  it('publishes only the balancer, on loopback', () => {
    const published = Object.entries(composeServices()).flatMap(([name, { ports = [] }]) =>
      ports.map(({ host_ip }) => [name, host_ip]),
    );
    expect(published).toEqual([['balancer', '127.0.0.1']]);
  });

  it.each(Object.keys(SECRETS))('has no default for %s', (name) => {
    expect(() => composeServices({ ...SECRETS, [name]: '' })).toThrow(`${name} is missing a value`);
  });
});
