// A record is one hash. The caller's fields start with "f:"; docs/redis.md lists the others.
const PRELUDE = `
local key, holder = KEYS[1], ARGV[1]
local version, owner, leaseEnd, marked, created, receipts =
  unpack(redis.call('HMGET', key, 'version', 'holder', 'until', 'marked', 'created', 'receipts'))
if version and version ~= '1' then
  return redis.error_reply('ERR The record has format ' .. version .. '. Upgrade nest-mcp-kit on this instance.')
end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function release() redis.call('HDEL', key, 'holder', 'until', 'marked', 'created') end
`;

/** Arguments: holder, leaseMs, ttlMs, create (0 or 1), then the mark's field and value. Reply: status, then pairs. */
export const CLAIM = `${PRELUDE}
if not version and ARGV[4] == '0' then return { 'missing' } end
local resent = owner == holder
local busy = owner and not resent and tonumber(leaseEnd) > now
local reply, stored = { busy and 'busy' or 'claimed' }, redis.call('HGETALL', key)
for i = 1, #stored, 2 do
  if stored[i]:sub(1, 2) == 'f:' and not (resent and stored[i] == marked) then
    reply[#reply + 1] = stored[i]:sub(3)
    reply[#reply + 1] = stored[i + 1]
  end
end
if busy then return reply end

-- HSET comes first because Redis checks its memory limit only at a script's first write.
redis.call('HSET', key, 'version', '1', 'holder', holder, 'until', now + ARGV[2])
if not resent then
  redis.call('HDEL', key, 'marked', 'created')
  if not version then redis.call('HSET', key, 'created', '1') end
  if ARGV[5] and redis.call('HSETNX', key, 'f:' .. ARGV[5], ARGV[6]) == 1 then
    redis.call('HSET', key, 'marked', 'f:' .. ARGV[5])
  end
end
if not version or redis.call('PTTL', key) < tonumber(ARGV[3]) then redis.call('PEXPIRE', key, ARGV[3]) end
return reply
`;

/**
 * Arguments: holder, leaseMs, ttlMs, receipt, the number of fields to delete, those fields, then pairs to set.
 * A write that ends the lease leaves its receipt, by which it is recognised if it is resent.
 */
export const WRITE = `${PRELUDE}
local receipt = ARGV[4]
if owner ~= holder then return receipts and receipts:find(receipt, 1, true) and 'written' or 'refused' end
receipts = (receipt .. (receipts or '')):sub(1, 16 * #receipt)
if ARGV[3] == '0' then
  redis.call('DEL', key)
  redis.call('HSET', key, 'receipts', receipts)
  redis.call('PEXPIRE', key, 60000)
  return 'written'
end

redis.call('HDEL', key, 'created')
local firstPair = 6 + ARGV[5]
for i = 6, firstPair - 1 do redis.call('HDEL', key, 'f:' .. ARGV[i]) end
for i = firstPair, #ARGV, 2 do redis.call('HSET', key, 'f:' .. ARGV[i], ARGV[i + 1]) end
if ARGV[2] == '0' then
  release()
  redis.call('HSET', key, 'receipts', receipts)
else
  redis.call('HSET', key, 'until', now + ARGV[2])
end
redis.call('PEXPIRE', key, ARGV[3])
return 'written'
`;

/** Arguments: holder. */
export const ABANDON = `${PRELUDE}
if owner ~= holder then return end
if created then return redis.call('DEL', key) end
if marked then redis.call('HDEL', key, marked) end
release()
`;
