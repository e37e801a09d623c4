import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Ledger } from '../retries/ledger.js';
import { workshop } from './workshop.js';

const { LEDGER, SETTINGS = '', SKEW_MS } = process.env;

const now = Date.now;
Date.now = () => now() + Number(SKEW_MS);

@Module(workshop(new Ledger(LEDGER), JSON.parse(SETTINGS)))
class WorkerModule {}

// A worker with no HTTP server. After SIGTERM nothing calls exit: the process ends only if no handle is left open.
void NestFactory.createApplicationContext(WorkerModule).then((app) => {
  process.once('disconnect', () => process.exit());
  process.once('SIGTERM', () => void app.close().then(() => process.channel!.unref()));
  process.send!('worker://none');
});
