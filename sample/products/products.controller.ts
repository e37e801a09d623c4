import { Controller, Get, Query } from '@nestjs/common';
import { ProductDto, SearchProductsDto } from './products.dto.js';
import { ProductsService } from './products.service.js';

@Controller('products')
export class ProductsController {
  constructor(private readonly products: ProductsService) {}

  @Get()
  search(@Query() query: SearchProductsDto): Promise<ProductDto[]> {
    return this.products.search(query);
  }
}
