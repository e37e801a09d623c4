import type { ContextType, ExecutionContext, Type } from '@nestjs/common';
import type {
  HttpArgumentsHost,
  RpcArgumentsHost,
  WsArgumentsHost,
} from '@nestjs/common/interfaces/index.js';
import type { Method } from '../../discovery/declaration.js';
import type { Call } from '../call/call.js';

/** What enhancers are aimed at. */
export interface Target {
  readonly type: Type;
  readonly method: Method;
}

/** Its type is always `http`: many guards let every other type pass. */
export class CallExecutionContext implements ExecutionContext, HttpArgumentsHost {
  constructor(
    readonly call: Call,
    private readonly target: Target,
  ) {}

  getType<T extends string = ContextType>(): T {
    return 'http' as T;
  }

  getClass<T>(): Type<T> {
    return this.target.type as Type<T>;
  }

  getHandler(): Method {
    return this.target.method;
  }

  getArgs<T extends unknown[]>(): T {
    return [this.getRequest(), this.getResponse(), this.getNext()] as T;
  }

  getArgByIndex<T>(index: number): T {
    return this.getArgs()[index] as T;
  }

  getRequest<T>(): T {
    return this.call.request as T;
  }

  getResponse<T>(): T {
    return this.call.exchange.response as T;
  }

  getNext<T>(): T {
    return undefined as T;
  }

  switchToHttp(): HttpArgumentsHost {
    return this;
  }

  switchToRpc(): RpcArgumentsHost {
    return { getData: () => this.getArgByIndex(0), getContext: () => this.getArgByIndex(1) };
  }

  switchToWs(): WsArgumentsHost {
    return {
      getClient: () => this.getArgByIndex(0),
      getData: () => this.getArgByIndex(1),
      getPattern: () => '',
    };
  }
}
