import { Module } from '@nestjs/common';
import { McpModule, Resource } from 'nest-mcp-kit';
import { AppResource, AppTool, McpAppsModule } from 'nest-mcp-kit/apps';
import { bootError } from '../support/app.js';

const URI = 'ui://bank/balance';

function bank(view: MethodDecorator, tool: MethodDecorator = () => {}) {
  class Bank {
    @tool
    balance() {}

    @view
    view() {}
  }
  return Bank;
}

const problemsOf = (...decorators: Parameters<typeof bank>) =>
  bootError({ imports: [McpAppsModule.forRoot()], providers: [bank(...decorators)] });

describe('what stops the boot', () => {
  it('a decorator without the module', async () => {
    const message = await bootError({ providers: [bank(AppResource(URI), AppTool({ resourceUri: URI }))] });
    expect(message).toContain('Bank.view: @AppResource has no effect. Import McpAppsModule.forRoot().');
    expect(message).toContain('Bank.balance: @AppTool has no effect. Import McpAppsModule.forRoot().');
  });

  it('a URI with markup', async () => {
    expect(await problemsOf(AppResource('ui://bank/<b>'))).toContain('Bank.view: "ui://bank/<b>" has a "<"');
  });

  it.each(['https://example.com/view', 'ui:view', 'ui://', 'ui://bank/{?id}'])('the URI %s', async (uri) => {
    expect(await problemsOf(AppResource(uri))).toContain(`Bank.view: "${uri}" is not the URI of a view.`);
  });

  it.each([
    '*',
    'https:',
    'https://*',
    'example.com',
    "'unsafe-eval'",
    'https://example.com/path',
    'https://a.example.com https://b.example.com',
    'https://example.com;script-src',
    'https://example.com\n',
    undefined,
  ])('the CSP entry %j', async (origin) => {
    expect(await problemsOf(AppResource(URI, { csp: { resourceDomains: [origin] } }))).toContain(
      `Bank.view: ${JSON.stringify(origin)} in "csp.resourceDomains" is not an origin.`,
    );
  });

  it.each([
    [{ csp: "default-src 'self'" }, '"csp" is not valid'],
    [{ csp: { scriptDomains: [] } }, '"csp.scriptDomains" is unknown'],
    [{ csp: { connectDomains: 'https://example.com' } }, '"csp.connectDomains" is not valid'],
    [{ permissions: { usb: {} } }, '"permissions" is not valid'],
    [{ permissions: { camera: false } }, '"permissions" is not valid'],
    [{ domain: '' }, '"domain" is not valid'],
    [{ prefersBorder: 'yes' }, '"prefersBorder" is not valid'],
    [{ availableDisplayModes: ['modal'] }, '"availableDisplayModes" is not valid'],
    [{ availableDisplayModes: ['inline'], preferredDisplayMode: 'pip' }, '"preferredDisplayMode" is not'],
  ])('the view options %j', async (options: any, problem) => {
    expect(await problemsOf(AppResource(URI, options))).toContain(`Bank.view: ${problem}`);
  });

  it.each([
    [{ resourceUri: 'ui://bank/typo' }, 'this server has no view at "ui://bank/typo"'],
    [{ visibility: [] }, '"visibility" is not valid'],
    [{ visibility: ['user'] }, '"visibility" is not valid'],
    [{ _meta: { ui: { csp: {} } } }, 'hosts ignore "csp" on a tool'],
  ])('the tool options %j', async (options: any, problem) => {
    expect(await problemsOf(AppResource(URI), AppTool(options))).toContain(`Bank.balance: ${problem}`);
  });

  it('a link to a resource that is no view', async () => {
    expect(
      await problemsOf(Resource(URI, { mimeType: 'text/html' }), AppTool({ resourceUri: URI })),
    ).toContain(`Bank.balance: this server has no view at "${URI}"`);
  });

  it("a link to another server's view", async () => {
    @Module({ providers: [bank(AppResource(URI))] })
    class AdminModule {}
    const admin = McpModule.forRoot({ name: 'admin', version: '1', path: 'admin', include: [AdminModule] });
    const message = await bootError({
      imports: [admin, AdminModule, McpAppsModule.forRoot()],
      providers: [bank(() => {}, AppTool({ resourceUri: URI }))],
    });
    expect(message).toContain(`Bank.balance: this server has no view at "${URI}"`);
  });

  it('a bad default', async () => {
    await expect(
      bootError({ imports: [McpAppsModule.forRoot({ csp: { connectDomains: ['*'] } })] }),
    ).resolves.toContain('McpAppsModule: "*" in "csp.connectDomains" is not an origin.');
  });
});
