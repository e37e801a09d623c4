import { type CustomDecorator, SetMetadata } from '@nestjs/common';
import type { Role } from './user.js';

export const ROLES = 'roles';

export const Roles = (...roles: Role[]): CustomDecorator => SetMetadata(ROLES, roles);
