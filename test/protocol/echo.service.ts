import { Injectable } from '@nestjs/common';
import { Arg, Tool } from 'nest-mcp-kit';

@Injectable()
export class EchoService {
  @Tool({ name: 'echo', description: 'Echo' })
  echo(@Arg('text') text: string) {
    return text;
  }
}
