import 'reflect-metadata';
import { serveStdio } from 'nest-mcp-kit/stdio';
import { ShopModule } from './shop.module.js';

void serveStdio(ShopModule, { headers: { authorization: process.env.AUTHORIZATION }, logger: false });
