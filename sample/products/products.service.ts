import { BadRequestException, Injectable } from '@nestjs/common';
import { Resource, Tool } from 'nest-mcp-kit';
import { Database } from '../database/database.js';
import { ProductDto, SearchProductsDto } from './products.dto.js';

@Injectable()
export class ProductsService {
  constructor(private readonly database: Database) {}

  // Published as products_search, with the DTO's rules as its input schema.
  @Tool({ description: 'Find products by name', output: [ProductDto], annotations: { readOnlyHint: true } })
  search({ text = '' }: SearchProductsDto): Promise<ProductDto[]> {
    return this.database.query(
      `SELECT sku, name, price_cents AS "priceCents" FROM products
       WHERE strpos(lower(name), lower($1)) > 0 ORDER BY sku`,
      [text],
    );
  }

  @Resource('shop://catalog', {
    description: 'Every product and its price',
    mimeType: 'application/json',
    cache: { ttlMs: 60_000, cacheScope: 'private' },
  })
  catalog(): Promise<ProductDto[]> {
    return this.search({});
  }

  async totalCents(items: { sku: string; quantity: number }[]): Promise<number> {
    const catalog = await this.catalog();
    let totalCents = 0;
    for (const { sku, quantity } of items) {
      const product = catalog.find((candidate) => candidate.sku === sku);
      if (!product) throw new BadRequestException(`There is no product with the SKU "${sku}".`);
      totalCents += product.priceCents * quantity;
    }
    return totalCents;
  }
}
