import { spawnSync } from 'node:child_process';
import {
  All,
  Body,
  Controller,
  Get,
  Head,
  HostParam,
  Next,
  Param,
  Post,
  Query,
  RawBody,
  Redirect,
  Render,
  Res,
  Session,
  Sse,
  UploadedFile,
  UploadedFiles,
  Version,
  VersioningType,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { RouteConstraints, RouteSchema } from '@nestjs/platform-fastify';
import { Type } from 'class-transformer';
import { IsString, ValidateNested } from 'class-validator';
import { Arg, McpModule, Resource, Tool } from 'nest-mcp-kit';
import { adapters, bootError } from '../support/app.js';

class NoteDto {
  @IsString() text!: string;
}
class FilterDto {
  @ValidateNested({ each: true }) @Type(() => NoteDto) notes!: NoteDto[];
}

@Controller('bad')
class Bad {
  @Get('a') @Tool() response(@Res({ passthrough: true }) _: object) {}
  @Get('b') @Tool() next(@Next() _: object) {}
  @Post('c') @Tool() file(@UploadedFile() _: object) {}
  @Post('d') @Tool() files(@UploadedFiles() _: object) {}
  @Post('e') @Tool() raw(@RawBody() _: object) {}
  @Get('f') @Tool() session(@Session() _: object) {}
  @Get('g') @Tool() host(@HostParam() _: object) {}
  @Sse('h') @Tool() events() {}
  @Get('i') @Redirect('/') @Tool() redirect() {}
  @Get('j') @Render('page') @Tool() render() {}
  @All('k') @Tool() all() {}
  @Head('l') @Tool() head() {}
  @Get('m/*') @Tool() unnamed() {}
  @Get('n/:from-:to') @Tool() joined() {}
  @Get('o/:id') @Tool() misspelt(@Param('key') _: string) {}
  @Get('p') @Tool() nested(@Query() _: FilterDto) {}
  @Post('q') @Tool() untyped(@Body() _: object) {}
  @Post('r') @Tool({ input: { type: 'object' } }) loosened(@Body() _: NoteDto) {}
  @Get('s') @Version('1') @Tool() custom() {}
  @Get('t') @RouteConstraints({ host: 'admin.test' }) @Tool() constrained() {}
  @Get('u') @Tool() renamed(@Query('a') @Arg('b') _: string) {}
  @Get('v') @Resource('bad://v') resource() {}
  @Get('w') @RouteSchema({ response: { 200: { type: 'object' } } }) @Tool() filtered() {}
  @Tool() plain() {}
}

@Controller({ host: 'admin.test' })
class Hosted {
  @Get('hosted') @Tool() get() {}
}

class Base {
  @Get('base') @Tool() get() {}
}
@Controller()
class Unrouted extends Base {
  override get() {}
}

const REASONS = {
  'Bad.response': "takes the route's RESPONSE",
  'Bad.next': "takes the route's NEXT",
  'Bad.file': "takes the route's FILE",
  'Bad.files': "takes the route's FILES",
  'Bad.raw': "takes the route's RAW_BODY",
  'Bad.session': "takes the route's SESSION",
  'Bad.host': "takes the route's HOST",
  'Bad.events': 'with @Sse',
  'Bad.redirect': 'with @Redirect',
  'Bad.render': 'with @Render',
  'Bad.all': 'is a route for ALL',
  'Bad.head': 'is a route for HEAD',
  'Bad.unnamed': 'has the path /bad/m/*',
  'Bad.joined': 'has the path /bad/n/:from-:to',
  'Bad.misspelt': '"key" is not in the path /bad/o/:id',
  'Bad.nested': '"notes" is an object in the URL',
  'Bad.untyped': 'takes the whole body with no usable type',
  'Bad.loosened': 'the "input" option would switch off',
  'Bad.custom': 'a custom extractor',
  'Bad.constrained': 'with @RouteConstraints',
  'Bad.renamed': 'under another name',
  'Bad.resource': 'only a tool can be one',
  'Bad.filtered': '@RouteSchema filters its response',
  'Bad.plain': 'is on a controller but is no route',
  'Hosted.get': 'for certain hosts only',
  'Unrouted.get': "is not among the app's routes as GET /base",
  'Base.get': 'is a route outside a controller',
};

it.each(adapters)('stops the boot for each route that cannot be a tool, on %s', async (adapter) => {
  const message = await bootError({
    adapter,
    controllers: [Bad, Hosted, Unrouted],
    providers: [Base],
    configure: (app) => app.enableVersioning({ type: VersioningType.CUSTOM, extractor: () => '1' }),
  });
  const problems = message.split('\n  - ').slice(1);
  expect(Object.fromEntries(problems.map((problem) => [problem.split(':')[0], problem]))).toEqual(
    Object.fromEntries(
      Object.entries(REASONS).map(([label, reason]) => [label, expect.stringContaining(reason)]),
    ),
  );
});

it('boots with no HTTP adapter, as a worker for tasks does', async () => {
  const imports = [McpModule.forRoot({ name: 'test', version: '1.0.0' })];
  @Controller()
  class Served extends Base {}
  const root = { module: class Worker {}, imports, controllers: [Served] };
  const app = await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
  expect(app.get(Served)).toBeInstanceOf(Served);
  await app.close();
});

it('does not serve a route on stdio, where its middleware cannot run', () => {
  const main = ['-r', require.resolve('../support/register.cjs'), require.resolve('./stdio.main.ts')];
  const { status, stdout, stderr } = spawnSync(process.execPath, main, { encoding: 'utf8', input: '' });
  expect(stderr).toContain('Orders.list: is a route, whose middleware cannot run on stdio.');
  expect([status, stdout]).toEqual([1, '']);
});
