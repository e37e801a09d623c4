import { Injectable, Module } from '@nestjs/common';
import { IsInt } from 'class-validator';
import { McpModule, Tool } from 'nest-mcp-kit';

class AddDto {
  @IsInt()
  a!: number;

  @IsInt()
  b!: number;
}

class SumDto {
  @IsInt()
  sum!: number;
}

@Injectable()
class MathService {
  @Tool({ description: 'Add two integers', output: SumDto })
  add({ a, b }: AddDto): SumDto {
    return { sum: a + b };
  }
}

// @ts-expect-error Compiles only while the published types are real ones, and not `any`.
Tool({ description: 42 });

@Module({ imports: [McpModule.forRoot({ name: 'consumer', version: '1.0.0' })], providers: [MathService] })
export class AppModule {}
