import { HttpException, HttpStatus } from '@nestjs/common';

/** A failure that the model should read and act on. On a REST route it is a 422. */
export class ToolError extends HttpException {
  constructor(message: string, options?: { cause?: unknown }) {
    super(message, HttpStatus.UNPROCESSABLE_ENTITY, options);
  }
}
