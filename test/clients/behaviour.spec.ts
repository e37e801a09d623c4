import { randomUUID } from 'node:crypto';
import { until } from '../support/until.js';
import { clientKinds, CURRENT } from './clients.js';
import { textOf, transports, useConnection } from './connection.js';

const cells = clientKinds.flatMap((kind) => transports.map((transport) => ({ kind, transport })));
const FIRST_WITH_ELICITATION = '2025-06-18';
const YES = { action: 'accept', content: { confirm: true } };
const OSLO = { action: 'accept', content: { city: 'Oslo' } };

const toolError = (text: RegExp) => ({ isError: true, content: [{ text: expect.stringMatching(text) }] });

describe.each(cells)('$kind.name over $transport', ({ kind, transport }) => {
  const { client, call, questions, answers, heard, effects, requestWithTasks } = useConnection(
    kind,
    transport,
  );
  const current = kind.version === CURRENT;
  const toolNamed = async (wanted: string) =>
    (await client.listTools()).tools.find(({ name }: any) => name === wanted);

  it(`meets the server at ${kind.version}`, async () => {
    expect(client.getServerVersion()).toMatchObject({ name: 'shop', version: '1.2.3' });
    expect(textOf(await call('version'))).toBe(kind.version);
  });

  describe('tools', () => {
    it('lists the schemas of DTOs', async () => {
      const schema = {
        type: 'object',
        properties: { sku: { type: 'string' }, quantity: { type: 'integer' } },
      };
      expect(await toolNamed('add_line')).toMatchObject({
        description: 'Adds a line',
        inputSchema: { ...schema, required: ['sku', 'quantity'] },
        outputSchema: schema,
      });
    });

    it('returns only the declared fields of an object', async () => {
      const line = { sku: '緑茶', quantity: 2 };
      const result = await call('add_line', line);
      expect(result.structuredContent).toEqual(line);
      expect(JSON.parse(textOf(result))).toEqual(line);
      expect(await effects()).toEqual(['added']);
    });

    it('returns an array, wrapped where the revision needs an object', async () => {
      const lines = [{ sku: 'tea', quantity: 1 }];
      const schema = { type: 'array' };
      expect((await toolNamed('list_lines')).outputSchema).toMatchObject(
        current ? schema : { type: 'object', properties: { result: schema } },
      );
      const result = await call('list_lines');
      expect(result.structuredContent).toEqual(current ? lines : { result: lines });
      expect(JSON.parse(textOf(result))).toEqual(lines);
    });

    it('names an invalid argument, and runs nothing', async () => {
      expect(await call('add_line', { sku: 'tea', quantity: 0 })).toMatchObject(toolError(/quantity/));
      expect(await effects()).toEqual([]);
    });

    it('shows an expected failure, and conceals a crash', async () => {
      expect(await call('missing')).toMatchObject(toolError(/No such order/));
      const crash = await call('crash');
      expect(crash.isError).toBe(true);
      expect(JSON.stringify(crash)).not.toContain('hunter2');
    });

    it('refuses an unknown tool', async () => {
      await expect(call('unknown')).rejects.toMatchObject({ code: -32602 });
    });
  });

  describe('guards', () => {
    it('see the credential', async () => {
      expect(textOf(await call('whoami'))).toBe('ann');
    });

    it('deny a tool, a resource and a prompt, and leave the connection usable', async () => {
      await expect(call('wipe')).rejects.toThrow(/Forbidden/);
      await expect(client.readResource({ uri: 'shop://books' })).rejects.toThrow(/Forbidden/);
      await expect(client.getPrompt({ name: 'audit' })).rejects.toThrow(/Forbidden/);
      expect(await effects()).toEqual([]);
    });
  });

  describe('resources and prompts', () => {
    const read = async (uri: string) => (await client.readResource({ uri })).contents;

    it('lists and reads text and bytes', async () => {
      const uris = (await client.listResources()).resources.map(({ uri }: any) => uri);
      expect(uris).toEqual(expect.arrayContaining(['shop://hours', 'shop://logo']));
      expect(await read('shop://hours')).toMatchObject([{ mimeType: 'text/plain', text: '9 to 5' }]);
      expect(await read('shop://logo')).toMatchObject([{ mimeType: 'image/png', blob: 'AP8=' }]);
    });

    it('lists and reads a template', async () => {
      const { resourceTemplates } = await client.listResourceTemplates();
      expect(resourceTemplates).toMatchObject([{ uriTemplate: 'orders://{id}' }]);
      expect(await read('orders://7')).toMatchObject([{ uri: 'orders://7', text: '{"id":"7"}' }]);
    });

    it("reports a missing resource with the revision's code", async () => {
      await expect(read('orders://none')).rejects.toMatchObject({ code: kind.notFoundCode });
    });

    it('lists and gets a prompt', async () => {
      const greet = (await client.listPrompts()).prompts.find(({ name }: any) => name === 'greet');
      expect(greet.arguments).toMatchObject([{ name: 'name', required: true }]);
      const { messages } = await client.getPrompt({ name: 'greet', arguments: { name: 'Ann' } });
      expect(messages).toEqual([{ role: 'user', content: { type: 'text', text: 'Hello Ann' } }]);
      await expect(client.getPrompt({ name: 'greet' })).rejects.toMatchObject({ code: -32602 });
    });

    it.each([
      ['name', { type: 'ref/prompt', name: 'greet' }],
      ['id', { type: 'ref/resource', uri: 'orders://{id}' }],
    ])('completes the argument %s', async (name, ref) => {
      const { completion } = await client.complete({ ref, argument: { name, value: 'a' } });
      expect(completion.values).toEqual(['a1', 'a2']);
    });
  });

  describe('notifications', () => {
    it('reports progress, and aborts the handler when the client cancels', async () => {
      const progress: object[] = [];
      const controller = new AbortController();
      const onprogress = (step: object) => progress.push(step) === 2 && controller.abort(new Error('Enough'));
      await expect(call('watch', {}, { signal: controller.signal, onprogress })).rejects.toThrow(/Enough/);
      expect(progress).toMatchObject([
        { progress: 1, total: 2, message: 'Half' },
        { progress: 2, total: 2, message: 'All' },
      ]);
      await until(async () => (await effects()).includes('aborted'), 10_000);
    });

    it('logs from the level that the client asked for', async () => {
      if (!current) await client.setLoggingLevel('warning');
      await call('log', {}, current ? { _meta: { 'io.modelcontextprotocol/logLevel': 'warning' } } : {});
      await until(() => heard('message').length, 10_000);
      expect(heard('message')).toMatchObject([{ level: 'error', data: 'Out of tea' }]);
    });

    // A 2025-era client opens its stream in the background, so these two repeat a change until it is heard.
    it('announces changes of all three lists', async () => {
      const filter = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
      const subscription = current ? await client.listen(filter) : undefined;
      const added = await until(async () => {
        const name = randomUUID();
        await call('extend', { name });
        return (
          ['tools', 'prompts', 'resources'].every((list) => heard(`${list}/list_changed`).length) && name
        );
      }, 10_000);
      expect(textOf(await call(added as string))).toBe('New');
      await subscription?.close();
    });

    it('announces updates of the subscribed resource only', async () => {
      const uri = 'orders://7';
      const subscription = await (current
        ? client.listen({ resourceSubscriptions: [uri] })
        : client.subscribeResource({ uri }));
      await until(async () => {
        await call('touch', { uri: 'orders://8' });
        await call('touch', { uri });
        return heard('resources/updated').length;
      }, 10_000);
      expect(new Set(heard('resources/updated').map((update) => update.uri))).toEqual(new Set([uri]));
      await (current ? subscription.close() : client.unsubscribeResource({ uri }));
    });
  });

  describe('questions', () => {
    if (kind.version < FIRST_WITH_ELICITATION) {
      it.each(['refund', 'checkout', 'link_card'])('refuses %s, which has to ask the user', async (name) => {
        expect(await call(name)).toMatchObject(toolError(/does not support.*elicitation/));
        expect(questions).toEqual([]);
        expect(await effects()).toEqual([]);
      });
    } else {
      it('runs a confirmed tool once', async () => {
        answers.push(YES);
        expect(textOf(await call('refund'))).toBe('Refunded');
        expect(questions).toMatchObject([{ params: { message: 'Refund the order?' } }]);
        expect(await effects()).toEqual(['refunded']);
      });

      it.each(['decline', 'cancel'])('runs nothing after "%s"', async (action) => {
        answers.push({ action });
        expect((await call('refund')).isError).toBe(true);
        expect(questions).toHaveLength(1);
        expect(await effects()).toEqual([]);
      });

      it('checks out with two questions, and each effect once', async () => {
        answers.push(OSLO, YES);
        expect(textOf(await call('checkout'))).toBe('On its way to Oslo');
        expect(questions.map(({ params }) => params.message)).toEqual([
          'Where to?',
          'Pay for delivery to Oslo?',
        ]);
        expect(await effects()).toEqual(['reserved', 'charged', 'mailed']);
      });

      it('charges nothing when the second question is declined', async () => {
        answers.push(OSLO, { action: 'decline' });
        expect(textOf(await call('checkout'))).toBe('Not paid');
        expect(await effects()).toEqual(['reserved']);
      });

      it('sends the user to a page', async () => {
        answers.push({ action: 'accept' });
        expect(textOf(await call('link_card'))).toBe('accept');
        expect(questions).toMatchObject([{ params: { mode: 'url', url: 'https://shop.example/card' } }]);
      });
    }

    it("samples the client's model", async () => {
      const content = { type: 'text', text: 'Drink tea' };
      answers.push({ role: 'assistant', model: 'stub', content });
      expect(JSON.parse(textOf(await call('slogan')))).toEqual({ slogan: content });
      expect(questions).toMatchObject([
        { method: 'sampling/createMessage', params: { messages: [{ content: { text: 'tea' } }] } },
      ]);
    });

    it("lists the client's roots", async () => {
      const roots = [{ uri: 'file:///shop', name: 'Shop' }];
      answers.push({ roots });
      expect(JSON.parse(textOf(await call('roots')))).toEqual({ roots });
      expect(questions).toMatchObject([{ method: 'roots/list' }]);
    });
  });

  if (current) {
    it.each([
      ['export', 'Exported'],
      ['reindex', 'Reindexed'],
    ])('runs %s as a task for a request that declares the extension', async (name, text) => {
      const { taskId } = await requestWithTasks('tools/call', { name });
      const task = await until(async () => {
        const polled = await requestWithTasks('tasks/get', { taskId });
        return polled.status !== 'working' && polled;
      }, 10_000);
      expect(task).toMatchObject({ status: 'completed', result: { content: [{ text }] } });
      expect(await effects()).toEqual([name]);
    });
  }

  describe('with no Tasks extension', () => {
    it('runs an optional task inline', async () => {
      expect(textOf(await call('export'))).toBe('Exported');
      expect(await effects()).toEqual(['export']);
    });

    it('refuses a required task, and runs nothing', async () => {
      const outcome = await call('reindex').catch((error) => error);
      expect(outcome).toMatchObject(
        current ? { code: -32021 } : toolError(/io\.modelcontextprotocol\/tasks/),
      );
      expect(await effects()).toEqual([]);
    });
  });
});
