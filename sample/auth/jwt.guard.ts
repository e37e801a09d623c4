import { type CanActivate, type ExecutionContext, Injectable, UnauthorizedException } from '@nestjs/common';
import { TokensService } from './tokens.service.js';
import type { AuthenticatedRequest } from './user.js';

@Injectable()
export class JwtGuard implements CanActivate {
  constructor(private readonly tokens: TokensService) {}

  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    const token = /^Bearer (\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (!token) throw new UnauthorizedException('Send the header "Authorization: Bearer <token>".');
    request.user = this.tokens.verify(token);
    return true;
  }
}
