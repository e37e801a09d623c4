import { defaultPrincipal } from '../../lib/config/principal.js';

it.each([
  [{ sub: 'a', id: 1 }, 'a'],
  [{ id: 0 }, '0'],
  [{ id: Buffer.from([0xfe, 0xff]) }, 'feff'],
  [{ _id: { toString: () => 'oid' } }, 'oid'],
  [{ id: Object.create(null), email: 'a@example.com' }, 'a@example.com'],
  [{ id: {} }, undefined],
  [true, undefined],
])('names the user %j as %s', (user, principal) => {
  expect(defaultPrincipal({ headers: {}, user })).toBe(principal);
});
