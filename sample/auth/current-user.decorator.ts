import { createParamDecorator } from '@nestjs/common';
import type { AuthenticatedRequest } from './user.js';

export const CurrentUser = createParamDecorator(
  (_data, context) => context.switchToHttp().getRequest<AuthenticatedRequest>().user,
);
