-- Replays the raw HTTP request on standard input, each time under a new JSON-RPC id of the same width.
local head, tail, id

function init(args)
  head, tail = io.read("*a"):match("^(.-)" .. args[1] .. "(.*)$")
  id = tonumber(args[1])
end

function request()
  id = id + 1
  return head .. id .. tail
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format('{"answers":%d,"micros":%d,"p99Micros":%d,"errors":%d}\n',
    summary.requests, summary.duration, latency:percentile(99), e.connect + e.read + e.write + e.status + e.timeout))
end
