import 'reflect-metadata';
import { startApp } from '../support/app.js';
import { announce } from '../support/instance.js';
import { instance } from './instance.js';

void startApp(instance(process.env.REDIS_URL!, true)).then(announce);
