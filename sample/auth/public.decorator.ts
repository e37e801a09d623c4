import { SetMetadata } from '@nestjs/common';

export const PUBLIC = 'public';

export const Public = (): MethodDecorator => SetMetadata(PUBLIC, true);
