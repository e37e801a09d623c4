export const SCHEMA = `
  -- Instances that start together take turns: concurrent CREATE TABLE IF NOT EXISTS can fail.
  SELECT pg_advisory_xact_lock(hashtext('shop schema'));

  CREATE TABLE IF NOT EXISTS products (
    sku text PRIMARY KEY,
    name text NOT NULL,
    price_cents integer NOT NULL
  );

  CREATE TABLE IF NOT EXISTS orders (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    customer_id text NOT NULL,
    status text NOT NULL DEFAULT 'placed',
    items jsonb NOT NULL,
    total_cents integer NOT NULL,
    refunded_cents integer NOT NULL DEFAULT 0,
    ship_to jsonb,
    placed_at timestamptz NOT NULL DEFAULT now()
  );

  CREATE TABLE IF NOT EXISTS payments (
    idempotency_key text PRIMARY KEY,
    customer_id text NOT NULL,
    amount_cents integer NOT NULL
  );

  INSERT INTO products VALUES
    ('beans', 'Espresso beans, 1 kg', 2400),
    ('grinder', 'Hand grinder', 6500),
    ('mug', 'Stoneware mug', 1200)
  ON CONFLICT DO NOTHING;

  INSERT INTO orders (id, customer_id, items, total_cents) VALUES
    ('11111111-1111-4111-8111-111111111111', 'customer-1', '[{"sku": "beans", "quantity": 2}]', 4800),
    ('22222222-2222-4222-8222-222222222222', 'customer-2', '[{"sku": "mug", "quantity": 1}]', 1200)
  ON CONFLICT DO NOTHING;
`;
