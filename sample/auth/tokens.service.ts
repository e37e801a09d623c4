import { randomBytes } from 'node:crypto';
import { Injectable, UnauthorizedException } from '@nestjs/common';
import { JwtService } from '@nestjs/jwt';
import type { Role, User } from './user.js';

@Injectable()
export class TokensService {
  private readonly jwt = new JwtService({
    secret: process.env.JWT_SECRET || randomBytes(32),
    signOptions: { expiresIn: '1d' },
  });

  issue({ id, role }: User): string {
    return this.jwt.sign({ sub: id, role });
  }

  verify(token: string): User {
    try {
      const { sub, role } = this.jwt.verify<{ sub: string; role: Role }>(token);
      return { id: sub, role };
    } catch (cause) {
      throw new UnauthorizedException('The token is invalid or has expired.', { cause });
    }
  }
}
